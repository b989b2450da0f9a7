package io.tidegate.benchmarks.product;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Handler;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.benchmarks.trial.Meter;
import io.tidegate.benchmarks.trial.Rendezvous;
import io.tidegate.benchmarks.trial.Tick;
import io.tidegate.benchmarks.trial.Trial;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.HdrHistogram.Histogram;

/** A tick there and back, as two streams on one connection. The style {@code idle} then measures the silence after it. */
final class RoundTrips {
    private static final String PINGS = "pings";
    private static final String PONGS = "pongs";
    private static final String PID = "pid";

    private RoundTrips() {}

    static void serve(ConnectionManager cm, Trial trial, Setup setup) throws Exception {
        Rendezvous.tell(trial, PID, Long.toString(ProcessHandle.current().pid()));
        Publication<Tick> pongs = cm.publish(PONGS, Tick.class);
        var echo = new Handler<Tick>() {
            private long expected;

            @Override
            public void handle(Tick tick) {
                tick.check(++expected);
                pongs.submit(tick);
            }
        };
        SubscriptionBuilder<Tick> pings = cm.subscribe(PINGS, Tick.class);
        (setup.spins() ? pings.inline(echo) : pings.onEvent(echo)).awaitEnd(trial.longest());
        pongs.end();
    }

    static Map<String, Double> drive(ConnectionManager cm, Contact far, Trial trial, Setup setup) throws Exception {
        Publication<Tick> pings = cm.publish(PINGS, Tick.class);
        pings.connect(far);
        SubscriptionBuilder<Tick> builder = cm.subscribe(PONGS, Tick.class).from(far);
        Subscription<Tick> pongs;
        Map<String, Double> figures;
        if (setup.spins()) {
            var rally = new Rally(pings);
            pongs = builder.inline(rally);
            figures = rally.play(trial);
        } else {
            pongs = builder.open();
            figures = Meter.roundTrips(trial, number -> {
                pings.submit(Tick.of(number));
                Objects.requireNonNull(pongs.next(Trial.PATIENCE)).check(number);
            });
        }
        if (setup.style().equals("idle")) {
            figures = Map.of("idle", idlePercent(trial));
        }
        pings.end();
        if (setup.spins()) {
            pongs.awaitEnd(Trial.PATIENCE);
        } else if (pongs.next(Trial.PATIENCE) != null) {
            throw new IllegalStateException("a tick came back twice");
        }
        return figures;
    }

    /** Returns the share of a core that both processes take together while nothing is sent. */
    private static double idlePercent(Trial trial) throws Exception {
        long near = ProcessHandle.current().pid();
        long far = Long.parseLong(Rendezvous.await(trial, PID));
        Thread.sleep(trial.measured().toMillis()); // the compiler finishes what the round trips gave it
        Map<Path, Long> nearBefore = Usage.running(near);
        Map<Path, Long> farBefore = Usage.running(far);
        long start = System.nanoTime();
        Thread.sleep(2 * trial.measured().toMillis());
        long ran = Usage.ranSince(near, nearBefore) + Usage.ranSince(far, farBefore);
        return 100.0 * ran / (System.nanoTime() - start);
    }

    /** An inline handler that answers each tick with the next, as the loop is the only thread that runs. */
    private static final class Rally implements Handler<Tick> {
        private final Publication<Tick> pings;
        private final Semaphore stopped = new Semaphore(0);
        private final Histogram nanos = new Histogram(Trial.PATIENCE.toNanos(), 3);

        // The publication's lock, and then the semaphore, pass these between the caller and the loop.
        private long stopAt;
        private long number;
        private long sentAt;

        Rally(Publication<Tick> pings) {
            this.pings = pings;
        }

        Map<String, Double> play(Trial trial) throws Exception {
            return Meter.latencies(trial, this::playFor, nanos);
        }

        private void playFor(Duration time) throws InterruptedException, TimeoutException {
            stopAt = System.nanoTime() + time.toNanos();
            send();
            if (!stopped.tryAcquire(time.plus(Trial.PATIENCE).toNanos(), TimeUnit.NANOSECONDS)) {
                throw new TimeoutException("tick " + number + " did not come back");
            }
        }

        @Override
        public void handle(Tick tick) {
            tick.check(number);
            long now = System.nanoTime();
            nanos.recordValue(now - sentAt);
            if (now - stopAt < 0) {
                send();
            } else {
                stopped.release();
            }
        }

        private void send() {
            sentAt = System.nanoTime();
            pings.submit(Tick.of(++number));
        }
    }
}
