package io.tidegate.benchmarks.product;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Handler;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.benchmarks.trial.Contender;
import io.tidegate.benchmarks.trial.Meter;
import io.tidegate.benchmarks.trial.Rendezvous;
import io.tidegate.benchmarks.trial.Trial;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.Histogram;

/**
 * The time from the submit of a burst's last event to its handler, with default settings. The mode is the length of a
 * burst. The sender then sleeps, and so does nothing that would push its events on. Both ends read one monotonic clock.
 */
public final class Bursts implements Contender {
    private static final String BURSTS = "bursts";
    private static final String DELAYS = "delays";
    private static final String CONTACT = "contact";
    private static final long PAUSE_NANOS = 1_000_000;

    /** Only the last of a burst has its time. */
    record Stamped(long number, long sentAt) {}

    record Delay(long nanos) {}

    private long sent;

    @Override
    public void serve(Trial trial) throws Exception {
        try (ConnectionManager cm = ConnectionManager.open()) {
            Publication<Delay> delays = cm.publish(DELAYS, Delay.class);
            Subscription<Stamped> bursts = cm.subscribe(BURSTS, Stamped.class).onEvent(new Handler<Stamped>() {
                private long expected;

                @Override
                public void handle(Stamped event) {
                    if (event.number() != ++expected) {
                        throw new IllegalStateException("expected event " + expected + ", but got " + event);
                    } else if (event.sentAt() != 0) {
                        delays.submit(new Delay(System.nanoTime() - event.sentAt()));
                    }
                }
            });
            Rendezvous.tell(trial, CONTACT, cm.listen().toString());
            bursts.awaitEnd(trial.longest());
            delays.end();
        }
    }

    @Override
    public Map<String, Double> drive(Trial trial) throws Exception {
        int length = Integer.parseInt(trial.mode());
        try (ConnectionManager cm = ConnectionManager.open()) {
            Contact far = Contact.parse(Rendezvous.await(trial, CONTACT));
            Publication<Stamped> bursts = cm.publish(BURSTS, Stamped.class);
            bursts.connect(far);
            Subscription<Delay> delays =
                    cm.subscribe(DELAYS, Delay.class).from(far).open();
            var nanos = new Histogram(Trial.PATIENCE.toNanos(), 3);
            Map<String, Double> figures =
                    Meter.latencies(trial, time -> sendFor(time, length, bursts, delays, nanos), nanos);
            bursts.end();
            if (delays.next(Trial.PATIENCE) != null) {
                throw new IllegalStateException("a burst was answered twice");
            }
            return figures;
        }
    }

    private void sendFor(
            Duration time, int length, Publication<Stamped> bursts, Subscription<Delay> delays, Histogram nanos) {
        long end = System.nanoTime() + time.toNanos();
        do {
            for (int i = 1; i < length; i++) {
                bursts.submit(new Stamped(++sent, 0));
            }
            bursts.submit(new Stamped(++sent, System.nanoTime()));
            LockSupport.parkNanos(PAUSE_NANOS);
            nanos.recordValue(
                    Objects.requireNonNull(delays.next(Trial.PATIENCE)).nanos());
        } while (System.nanoTime() < end);
    }
}
