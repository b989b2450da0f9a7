package io.tidegate.examples.telemetry;

import io.tidegate.ConnectionManager;
import io.tidegate.attr.AttrList;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;

/** Publishes 100,000 readings a second. Arguments: for how many seconds, and how many subscribers to wait for. */
public final class Service {
    private static final long PER_SECOND = 100_000;

    private Service() {}

    public static void main(String[] args) throws InterruptedException {
        run(args, Reading.class, number -> new Reading(number, celsius(number)));
    }

    static <T> void run(String[] args, Class<T> type, LongFunction<T> measure) throws InterruptedException {
        long count = PER_SECOND * (args.length > 0 ? Integer.parseInt(args[0]) : 60);
        int subscribers = args.length > 1 ? Integer.parseInt(args[1]) : 1;
        try (var cm = ConnectionManager.open()) {
            // Only a subscriber that asks for overflow=block can hold the service up.
            var readings = cm.publish("readings", type, AttrList.parse("overflow=drop-oldest"));
            cm.listen(AttrList.parse("contact-file=run/service.contact"));
            readings.awaitSubscribers(subscribers, Duration.ofMinutes(1));
            long start = System.nanoTime();
            for (long number = 1; number <= count; number++) {
                readings.submit(measure.apply(number));
                if (number % 100 == 0) { // Keeps to the rate.
                    TimeUnit.NANOSECONDS.sleep(start + number * (1_000_000_000 / PER_SECOND) - System.nanoTime());
                }
            }
            for (var account : readings.statistics()) {
                System.out.println(account.name() + ": " + account.submitted() + " submitted, " + account.filtered()
                        + " filtered, " + account.dropped() + " dropped");
            }
            readings.end();
        }
    }

    /** Stands for a sensor that spikes four times a second. */
    static double celsius(long number) {
        return number % 25_000 == 0 ? 95 : 20 + (number % 7);
    }
}
