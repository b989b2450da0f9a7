package io.tidegate.benchmarks.speed;

/** A trial gave no figures. The message is the cause, in one line. */
final class TrialFailure extends Exception {
    private static final long serialVersionUID = 1;

    TrialFailure(String cause) {
        super(cause);
    }
}
