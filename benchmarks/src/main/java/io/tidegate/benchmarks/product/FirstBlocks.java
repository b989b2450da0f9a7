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
    /** The rate in the first window, as a multiple of the median of later ones. */
    public static final String FIRST = "first";

    private static final String CONTACT = "contact";
    private static final int BLOCKS = 10;
    private static final int WARM_WINDOWS = 3;
    private static final long PERIOD_MILLIS = 1000;
    private static final long OPENS_MILLIS = 650;

    private long sent;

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
            double first = timeWindow(frames, blocks);
            // The compiler needs more blocks than the timed windows hold.
            for (long end = System.nanoTime() + trial.warmUp().toNanos(); System.nanoTime() < end; ) {
                send(frames, blocks);
            }
            double[] warm = new double[WARM_WINDOWS];
            for (int window = 0; window < WARM_WINDOWS; window++) {
                warm[window] = timeWindow(frames, blocks);
            }
            blocks.forEach(Block::close);
            frames.end();
            Arrays.sort(warm);
            return Map.of(FIRST, warm[WARM_WINDOWS / 2] / first);
        }
    }

    private double timeWindow(Publication<Frame> frames, List<Block> blocks) throws InterruptedException {
        long now = System.currentTimeMillis();
        long shuts = now - now % PERIOD_MILLIS + PERIOD_MILLIS;
        Thread.sleep(shuts - now + 1);
        send(frames, blocks);
        return (double) Duration.between(Instant.ofEpochMilli(shuts + OPENS_MILLIS), Instant.now())
                .toNanos();
    }

    private void send(Publication<Frame> frames, List<Block> blocks) {
        for (Block block : blocks) {
            frames.submit(new Frame(++sent, block));
        }
        frames.awaitHandled(sent, Trial.PATIENCE);
    }
}
