package io.tidegate.benchmarks.micro;

/** An event with the variable-length fields that a tick lacks. */
public record Reading(long time, String sensor, double value, boolean valid) {
    static Reading sample(int n) {
        return new Reading(1_700_000_000_000L + n, "rack" + n % 10 + ".inlet", n % 40, n % 3 != 0);
    }
}
