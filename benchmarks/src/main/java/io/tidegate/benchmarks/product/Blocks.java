package io.tidegate.benchmarks.product;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.attr.AttrList;
import io.tidegate.benchmarks.trial.Meter;
import io.tidegate.benchmarks.trial.Payload;
import io.tidegate.benchmarks.trial.Trial;
import java.util.Map;

/** Large payloads one way, each as the block of an event. */
final class Blocks {
    static final String STREAM = "frames";

    /** A peer's buffers hold its sender back after a few megabytes. Here only memory.send would, or nothing at all. */
    private static final long AHEAD_BYTES = 4 << 20;

    record Frame(long number, Block payload) {}

    private long expected;

    private Blocks() {}

    static void serve(ConnectionManager cm, Trial trial) {
        subscribe(cm, trial, AttrList.empty()).awaitEnd(trial.longest());
    }

    static Subscription<Frame> subscribe(ConnectionManager cm, Trial trial, AttrList settings) {
        var receiver = new Blocks();
        return cm.subscribe(STREAM, Frame.class, settings).onEvent(frame -> receiver.check(frame, trial));
    }

    static Map<String, Double> drive(ConnectionManager cm, Contact far, Trial trial) throws Exception {
        Publication<Frame> frames = cm.publish(STREAM, Frame.class);
        frames.connect(far);
        long ahead = Math.max(1, AHEAD_BYTES / trial.bytes());
        try (Block reused = write(cm, trial, 0)) {
            Map<String, Double> figures = Meter.throughput(trial, new Meter.Flow() {
                @Override
                public void send(long first, long last) {
                    for (long number = first; number <= last; number++) {
                        try (Block payload =
                                trial.payload() == Payload.REUSED ? reused.retain() : write(cm, trial, number)) {
                            frames.submit(new Frame(number, payload), Trial.PATIENCE);
                        }
                        if (number > ahead && number % Math.max(1, ahead / 2) == 0) {
                            frames.awaitHandled(number - ahead, Trial.PATIENCE);
                        }
                    }
                }

                @Override
                public void awaitChecked(long last) {
                    frames.awaitHandled(last, Trial.PATIENCE);
                }
            });
            frames.end();
            return figures;
        }
    }

    static Block write(ConnectionManager cm, Trial trial, long number) {
        Block block = cm.allocate(trial.bytes(), Trial.PATIENCE);
        Payload.write(block.unclearedBuffers()[0], number);
        return block;
    }

    private void check(Frame frame, Trial trial) {
        if (frame.number() != ++expected) {
            throw new IllegalStateException("expected payload " + expected + ", but got " + frame.number());
        }
        trial.payload().check(frame.payload().buffers()[0], expected, trial.bytes());
    }
}
