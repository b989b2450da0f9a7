package io.tidegate.benchmarks.product;

import io.tidegate.ConnectionManager;
import io.tidegate.Handler;
import io.tidegate.Subscription;
import io.tidegate.attr.AttrList;
import io.tidegate.benchmarks.trial.Rendezvous;
import io.tidegate.benchmarks.trial.Tick;
import io.tidegate.benchmarks.trial.Trial;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** The far end of {@link Scale}. */
final class Consumers {
    private Consumers() {}

    static void serve(Trial trial, Layout layout, Managers managers) throws Exception {
        var contacts = new StringJoiner("\n");
        List<Subscription<?>> lossless = new ArrayList<>();
        for (int i = 0; i < layout.subscribers(); i++) {
            ConnectionManager cm = managers.open();
            contacts.add(cm.listen().toString());
            for (int stream = 0; stream < layout.streams(); stream++) {
                lossless.add(cm.subscribe(Layout.stream(stream), Tick.class).onEvent(new Checker(layout)));
            }
            if (layout.counted()) {
                var checker = new Checker(layout);
                lossless.add(cm.subscribe(Layout.COUNTED_STREAM, Counted.class)
                        .onEvent(counted -> checker.handle(counted.tick())));
            }
        }
        var finished = new CountDownLatch(1);
        if (layout.stalled() != null) {
            ConnectionManager cm = managers.open();
            contacts.add(cm.listen().toString());
            cm.subscribe(Layout.stream(0), Tick.class, AttrList.empty().with("overflow", layout.stalled()))
                    .onEvent(tick -> finished.await(trial.longest().toNanos(), TimeUnit.NANOSECONDS));
        }
        Rendezvous.tell(trial, Layout.PID, Long.toString(ProcessHandle.current().pid()));
        Rendezvous.tell(trial, Layout.CONTACTS, contacts.toString());
        try {
            lossless.forEach(subscription -> subscription.awaitEnd(layout.producers(), trial.longest()));
        } finally {
            finished.countDown();
        }
        Rendezvous.await(trial, Layout.FINISHED);
    }

    /** Checks the content and the order of one subscription's ticks. It belongs to that subscription's handler. */
    private static final class Checker implements Handler<Tick> {
        private final long[] counts;

        Checker(Layout layout) {
            counts = new long[layout.producers()];
        }

        @Override
        public void handle(Tick tick) {
            int producer = Layout.producer(tick.number());
            tick.check(Layout.number(producer, ++counts[producer]));
        }
    }
}
