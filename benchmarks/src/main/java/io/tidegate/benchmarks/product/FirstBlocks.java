package io.tidegate.benchmarks.product;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Publication;
import io.tidegate.attr.AttrList;
import io.tidegate.benchmarks.product.Blocks.Frame;
import io.tidegate.benchmarks.trial.Contender;
import io.tidegate.benchmarks.trial.Rendezvous;
import io.tidegate.benchmarks.trial.Trial;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Ten blocks in each of a new process's first windows. They are submitted as a window shuts, and timed from the opening
 * of the next until all are handled. The mode is a route of {@link Setup}.
 */
public final class FirstBlocks implements Contender {
    /** The rate in the first window, as a multiple of the median of the later ones. */
    public static final String FIRST = "first";

    private static final String CONTACT = "contact";
    private static final int BLOCKS = 10;
    private static final int WINDOWS = 4;
    private static final long PERIOD_MILLIS = 1000;
    private static final long OPENS_MILLIS = 600;

    @Override
    public void serve(Trial trial) throws Exception {
        try (ConnectionManager cm = Setup.of(trial).open(false)) {
            cm.reschedule(AttrList.parse(
                    "pull.period=%dms, pull.windows=%dms..%1$dms".formatted(PERIOD_MILLIS, OPENS_MILLIS)));
            Rendezvous.tell(trial, CONTACT, cm.listen().toString());
            Blocks.serve(cm, trial);
        }
    }

    @Override
    public Map<String, Double> drive(Trial trial) throws Exception {
        try (ConnectionManager cm = Setup.of(trial).open(false)) {
            Publication<Frame> frames = cm.publish(Blocks.STREAM, Frame.class);
            frames.connect(Contact.parse(Rendezvous.await(trial, CONTACT)));
            List<Block> blocks = Stream.generate(() -> Blocks.write(cm, trial, 0))
                    .limit(BLOCKS)
                    .toList();
            double[] nanos = new double[WINDOWS];
            long sent = 0;
            for (int window = 0; window < WINDOWS; window++) {
                long now = System.currentTimeMillis();
                long shuts = now - now % PERIOD_MILLIS + PERIOD_MILLIS;
                Thread.sleep(shuts - now + 1);
                for (Block block : blocks) {
                    frames.submit(new Frame(++sent, block));
                }
                frames.awaitHandled(sent, Trial.PATIENCE);
                nanos[window] = (double) Duration.between(Instant.ofEpochMilli(shuts + OPENS_MILLIS), Instant.now())
                        .toNanos();
            }
            blocks.forEach(Block::close);
            frames.end();
            Arrays.sort(nanos, 1, WINDOWS);
            return Map.of(FIRST, nanos[WINDOWS / 2] / nanos[0]);
        }
    }
}
