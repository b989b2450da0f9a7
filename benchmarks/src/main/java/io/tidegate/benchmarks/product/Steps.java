package io.tidegate.benchmarks.product;

import static io.tidegate.benchmarks.trial.Meter.SIDE;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.arrays.ArrayReader;
import io.tidegate.arrays.ArrayWriter;
import io.tidegate.arrays.Box;
import io.tidegate.arrays.ElementType;
import io.tidegate.arrays.Order;
import io.tidegate.arrays.Step;
import io.tidegate.arrays.Variable;
import io.tidegate.attr.AttrList;
import io.tidegate.benchmarks.trial.Contender;
import io.tidegate.benchmarks.trial.Meter;
import io.tidegate.benchmarks.trial.Rendezvous;
import io.tidegate.benchmarks.trial.Trial;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A cube of doubles over TCP, of which the reader gets the {@code whole}, or the {@code plane} that is strided most.
 * After a slash, the mode says whether the writer has its cells in an {@code array} or a {@code block}. */
public final class Steps implements Contender {
    private static final Setup TCP = new Setup("tcp", "defaults");
    private static final long[] SHAPE = {SIDE, SIDE, SIDE};
    private static final Variable HEAT = Variable.of("heat", ElementType.DOUBLE, SHAPE);
    /** The cell that changes with each step. It is the plane's last. */
    private static final int MARK = SIDE * SIDE * SIDE - SIDE / 2;

    @Override
    public void serve(Trial trial) throws Exception {
        boolean whole = trial.mode().startsWith("whole");
        Box box = whole ? Box.whole(SHAPE) : Box.of(new long[] {0, 0, SIDE / 2}, new long[] {SIDE, SIDE, 1});
        double[] cells = new double[(int) box.cells()];
        try (ConnectionManager cm = TCP.open(false);
                var in = ArrayReader.open(cm, "run", List.of(), AttrList.empty())) {
            Rendezvous.tell(trial, "contact", cm.listen().toString());
            for (Step step = in.next(trial.longest()); step != null; step = in.next(trial.longest())) {
                step.get("heat", box, cells);
                if (cells[whole ? MARK : cells.length - 1] != MARK + step.number() + 1) {
                    throw new IllegalStateException(step + " is damaged");
                }
            }
        }
    }

    @Override
    public Map<String, Double> drive(Trial trial) throws Exception {
        double[] cells = IntStream.range(0, SIDE * SIDE * SIDE).asDoubleStream().toArray();
        try (ConnectionManager cm = TCP.open(false);
                var out = ArrayWriter.open(cm, "run", 0, 1)) {
            out.connect(Contact.parse(Rendezvous.await(trial, "contact")));
            Map<String, Double> figures = Meter.steps(trial, () -> {
                cells[MARK]++;
                long began = System.nanoTime();
                try (var step = out.beginStep()) {
                    if (trial.mode().endsWith("array")) {
                        step.put(HEAT, Box.whole(SHAPE), cells);
                    } else {
                        try (Block block = cm.allocate(trial.bytes())) {
                            block.unclearedBuffers()[0]
                                    .order(ByteOrder.LITTLE_ENDIAN)
                                    .putDouble(MARK * Double.BYTES, cells[MARK]);
                            step.put(HEAT, Box.whole(SHAPE), Order.C, block);
                        }
                    }
                }
                long spent = System.nanoTime() - began;
                out.awaitRead(Trial.PATIENCE);
                return spent;
            });
            out.end();
            return figures;
        }
    }
}
