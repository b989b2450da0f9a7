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
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Ticks one way: their rate, and in the style {@code garbage} then what each leaves on the heap at either end. The style
 * {@code spin} submits them in batches.
 */
final class Ticks implements Meter.Flow {
    private static final String STREAM = "ticks";
    private static final String[] MARKS = {"before", "after"};
    private static final String FAR = ".far";
    private static final int COUNTED = 1_000_000;
    private static final int BATCH = 128;

    private final Publication<Tick> ticks;
    private final boolean batched;
    private long sent;

    private Ticks(Publication<Tick> ticks, boolean batched) {
        this.batched = batched;
        this.ticks = ticks;
    }

    static void serve(ConnectionManager cm, Trial trial, Setup setup) throws Exception {
        SubscriptionBuilder<Tick> builder = cm.subscribe(STREAM, Tick.class);
        boolean counting = setup.countsGarbage();
        var checker = new Handler<Tick>() {
            private long expected;

            @SuppressWarnings("unused") // storing it makes sure that it is allocated, whatever the compiler can see
            private @Nullable Tick last;

            @Override
            public void handle(Tick tick) {
                tick.check(++expected);
                if (counting) {
                    last = tick;
                }
            }
        };
        Subscription<Tick> subscription = setup.spins() ? builder.inline(checker) : builder.onEvent(checker);
        if (setup.countsGarbage()) {
            for (String mark : MARKS) {
                Rendezvous.await(trial, mark);
                Rendezvous.tell(trial, mark + FAR, Long.toString(Usage.allocatedByOthers()));
            }
        }
        subscription.awaitEnd(trial.longest());
    }

    static Map<String, Double> drive(ConnectionManager cm, Contact far, Trial trial, Setup setup) throws Exception {
        var flow = new Ticks(cm.publish(STREAM, Tick.class), setup.spins());
        flow.ticks.connect(far);
        Map<String, Double> figures = Meter.throughput(trial, flow);
        if (setup.countsGarbage()) {
            figures = flow.garbage(trial);
        }
        flow.ticks.end();
        return figures;
    }

    @Override
    public void send(long first, long last) {
        if (batched) {
            sendBatches(first, last);
        } else {
            for (long number = first; number <= last; number++) {
                ticks.submit(Tick.of(number));
            }
        }
        sent = last;
    }

    private void sendBatches(long first, long last) {
        for (long from = first; from <= last; from += BATCH) {
            var batch = new Tick[(int) Math.min(BATCH, last + 1 - from)];
            for (int i = 0; i < batch.length; i++) {
                batch[i] = Tick.of(from + i);
            }
            ticks.submitAll(Arrays.asList(batch));
        }
    }

    @Override
    public void awaitChecked(long last) {
        ticks.awaitHandled(last, Trial.PATIENCE);
    }

    /** The ticks are made beforehand, which also tells the size of one. */
    private Map<String, Double> garbage(Trial trial) throws Exception {
        var made = new Tick[COUNTED];
        long start = Usage.allocatedHere();
        for (int i = 0; i < COUNTED; i++) {
            made[i] = Tick.of(sent + 1 + i);
        }
        long records = Usage.allocatedHere() - start;
        long farBefore = allocatedFar(trial, MARKS[0]);
        long before = Usage.allocatedHere();
        for (Tick tick : made) {
            ticks.submit(tick);
        }
        long submitting = Usage.allocatedHere() - before;
        awaitChecked(sent + COUNTED);
        long receiving = allocatedFar(trial, MARKS[1]) - farBefore;
        long extra = receiving - records;
        if (extra < 0) {
            throw new IllegalStateException("the far end's count of allocated bytes misses a thread");
        }
        return Map.of("garbage.submit", (double) submitting / COUNTED, "garbage.receive", (double) extra / COUNTED);
    }

    private static long allocatedFar(Trial trial, String mark) throws Exception {
        Rendezvous.tell(trial, mark, "");
        return Long.parseLong(Rendezvous.await(trial, mark + FAR));
    }
}
