package io.tidegate.benchmarks.product;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Handler;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.attr.AttrList;
import io.tidegate.benchmarks.trial.Contender;
import io.tidegate.benchmarks.trial.Meter;
import io.tidegate.benchmarks.trial.Rendezvous;
import io.tidegate.benchmarks.trial.Tick;
import io.tidegate.benchmarks.trial.Trial;
import io.tidegate.benchmarks.trial.Work;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * A stream with a log, with default settings. In mode {@code append} the near end submits ticks or blocks, and waits until
 * they are synced. In mode {@code replay} it takes the far end's log from its start, again and again.
 */
public final class StoredTicks implements Contender {
    private static final String STREAM = "stored";
    private static final String CONTACT = "contact";
    /** A reused block takes no memory, so nothing else would hold its sender back. */
    private static final long AHEAD_BYTES = 256 << 20;

    @Override
    public void serve(Trial trial) throws Exception {
        if (trial.mode().equals("replay")) {
            try (ConnectionManager cm = ConnectionManager.open()) {
                Publication<Tick> ticks = cm.publish(STREAM, Tick.class, logIn(trial));
                LongStream.rangeClosed(1, Meter.RECORDED_TICKS).forEach(number -> ticks.submit(Tick.of(number)));
                ticks.end();
                ticks.awaitStored(Meter.RECORDED_TICKS, Trial.PATIENCE);
                Rendezvous.tell(trial, CONTACT, cm.listen().toString());
                Rendezvous.await(trial, Layout.FINISHED);
            }
        }
    }

    @Override
    public Map<String, Double> drive(Trial trial) throws Exception {
        try (ConnectionManager cm = ConnectionManager.open()) {
            return trial.mode().equals("replay")
                    ? replay(cm, trial)
                    : trial.work() == Work.BULK ? appendBlocks(cm, trial) : appendTicks(cm, trial);
        }
    }

    private static Map<String, Double> appendTicks(ConnectionManager cm, Trial trial) throws Exception {
        Publication<Tick> ticks = cm.publish(STREAM, Tick.class, logIn(trial));
        return Meter.throughput(trial, new Meter.Flow() {
            @Override
            public void send(long first, long last) {
                for (long number = first; number <= last; number++) {
                    ticks.submit(Tick.of(number));
                }
            }

            @Override
            public void awaitChecked(long last) {
                ticks.awaitStored(last, Trial.PATIENCE);
            }
        });
    }

    private static Map<String, Double> appendBlocks(ConnectionManager cm, Trial trial) throws Exception {
        Publication<Blocks.Frame> frames = cm.publish(STREAM, Blocks.Frame.class, logIn(trial));
        try (Block payload = Blocks.write(cm, trial, 0)) {
            return Meter.throughput(trial, new Meter.Flow() {
                @Override
                public void send(long first, long last) {
                    for (long number = first; number <= last; number++) {
                        frames.submit(new Blocks.Frame(number, payload));
                        frames.awaitStored(number - AHEAD_BYTES / trial.bytes(), Trial.PATIENCE);
                    }
                }

                @Override
                public void awaitChecked(long last) {
                    frames.awaitStored(last, Trial.PATIENCE);
                }
            });
        }
    }

    private static Map<String, Double> replay(ConnectionManager cm, Trial trial) throws Exception {
        Contact far = Contact.parse(Rendezvous.await(trial, CONTACT));
        Map<String, Double> figures = Meter.replays(trial, () -> {
            var checker = new Checker();
            try (Subscription<Tick> ticks = cm.subscribe(STREAM, Tick.class, AttrList.parse("start=earliest"))
                    .from(far)
                    .onEvent(checker)) {
                ticks.awaitEnd(Trial.PATIENCE);
            }
            return checker.count;
        });
        Rendezvous.tell(trial, Layout.FINISHED, "");
        return figures;
    }

    private static AttrList logIn(Trial trial) {
        return AttrList.empty().with("log", trial.folder().resolve("log"));
    }

    /** It belongs to its subscription's handler, until that has ended. */
    private static final class Checker implements Handler<Tick> {
        long count;

        @Override
        public void handle(Tick tick) {
            tick.check(++count);
        }
    }
}
