package io.tidegate.tests.arrays;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.ConnectionManager;
import io.tidegate.arrays.ArrayReader;
import io.tidegate.arrays.ArrayWriter;
import io.tidegate.arrays.Box;
import io.tidegate.arrays.ElementType;
import io.tidegate.arrays.Order;
import io.tidegate.arrays.Step;
import io.tidegate.arrays.StepWriter;
import io.tidegate.arrays.Variable;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random decompositions and selections, against plain indexing. */
class SelectionsTest {
    private static final int WRITERS = 3;

    @RegisterExtension
    final Rig rig = new Rig(Route.SOCKET_TCP);

    private final SplittableRandom random = new SplittableRandom(1);

    /** A small {@code memory.receive} has even small selections cut into slabs. */
    @ParameterizedTest
    @ValueSource(strings = {"", "memory.receive=2KiB"})
    void anySelectionOfAnyDecompositionEqualsPlainIndexing(String settings) {
        var run = new Run(rig, WRITERS);
        try (ArrayReader reader = ArrayReader.open(rig.manager(settings), "run", run.folder)) {
            run.awaitReaders(1);
            for (int round = 0; round < 198; round++) {
                int dimensions = round % 9;
                long[] shape =
                        random.longs(dimensions, 1, dimensions <= 3 ? 13 : 4).toArray();
                Variable variable = Variable.of("v", ElementType.values()[round % ElementType.values().length], shape);
                List<StepWriter> out =
                        run.writers.stream().map(ArrayWriter::beginStep).toList();
                scatter(variable, Box.whole(shape), 4, out);
                out.forEach(StepWriter::close);

                Step step = reader.next(PATIENCE);
                assertThat(step.variables()).containsExactly(variable);
                for (Box selection : List.of(Box.whole(shape), anySelection(shape), anySelection(shape))) {
                    Order order = anyOrder();
                    Object target = emptyCells(variable, selection);
                    step.get("v", selection, order, target);
                    assertThat(target)
                            .as("%s of %s in %s order", selection, variable, order)
                            .isEqualTo(cells(variable, selection, order));
                }
            }
        }
    }

    @Test
    void aPlaneOfLargeBoxesMovesOnlyItsOwnBytes() {
        var run = new Run(rig, 4, 1 << 15, "", rank -> "");
        ConnectionManager manager = rig.manager("");
        try (ArrayReader reader = ArrayReader.open(manager, "run", run.folder)) {
            run.awaitReaders(1);
            run.write(0);

            run.assertWhole(reader.next(PATIENCE));

            assertThat(manager.statistics().pulls().pulledBytes()).isEqualTo(4 * Run.ROWS * Long.BYTES);
        }
    }

    @Test
    void namesAttributesScalarsAndAThousandVariablesArrive() {
        var run = new Run(rig, 2);
        Variable bare = Variable.of("heat", ElementType.FLOAT, 2);
        Variable full = bare.withDimensions("x").withAttributes(AttrList.parse("units=K, long_name=\"air, at 2 m\""));
        try (ArrayReader reader = run.reader("")) {
            run.awaitReaders(1);
            for (int rank = 0; rank < 2; rank++) {
                try (StepWriter out = run.writers.get(rank).beginStep()) {
                    out.put(rank == 0 ? bare : full, Box.of(new long[] {rank}, new long[] {1}), new float[] {rank});
                    out.put("time", Double.NaN);
                    for (int i = rank; i < 1000; i += 2) {
                        out.put("n" + i, i);
                    }
                }
            }

            Step step = reader.next(PATIENCE);

            assertThat(step.variables()).hasSize(1002).startsWith(full);
            assertThat(step.getDouble("time")).isNaN();
            assertThat(step.getLong("n999")).isEqualTo(999);
        }
    }

    private void scatter(Variable variable, Box box, int depth, List<StepWriter> out) {
        long[] count = box.count();
        if (depth == 0 || count.length == 0) {
            Order order = anyOrder();
            out.get(random.nextInt(WRITERS)).put(variable, box, order, cells(variable, box, order));
            return;
        }
        int axis = random.nextInt(count.length);
        long[] start = box.start();
        long rest = random.nextLong(count[axis] + 1);
        count[axis] -= rest;
        scatter(variable, Box.of(start, count), random.nextInt(depth), out);
        start[axis] += count[axis];
        count[axis] = rest;
        scatter(variable, Box.of(start, count), depth - 1, out);
    }

    private Box anySelection(long[] shape) {
        long[] start = LongStream.of(shape).map(random::nextLong).toArray();
        long[] stride = random.longs(shape.length, 1, 4).toArray();
        long[] count = IntStream.range(0, shape.length)
                .mapToLong(axis -> 1 + random.nextLong((shape[axis] - start[axis] - 1) / stride[axis] + 1))
                .toArray();
        return Box.of(start, count, stride);
    }

    private Order anyOrder() {
        return random.nextBoolean() ? Order.C : Order.FORTRAN;
    }

    /** Each cell's value is a hash of its indexes. */
    private static Object cells(Variable variable, Box box, Order order) {
        Object cells = emptyCells(variable, box);
        int dimensions = box.count().length;
        for (int at = 0; at < box.cells(); at++) {
            long[] index = new long[dimensions];
            long rest = at;
            for (int i = 0; i < dimensions; i++) {
                int axis = order == Order.C ? dimensions - 1 - i : i;
                index[axis] = box.start()[axis] + rest % box.count()[axis] * box.stride()[axis];
                rest /= box.count()[axis];
            }
            long bits = new SplittableRandom(Arrays.hashCode(index)).nextLong();
            switch (variable.type()) {
                case BOOLEAN -> Array.setBoolean(cells, at, bits < 0);
                case BYTE, UNSIGNED_BYTE -> Array.setByte(cells, at, (byte) bits);
                case SHORT -> Array.setShort(cells, at, (short) bits);
                case CHAR -> Array.setChar(cells, at, (char) bits);
                case INT, UNSIGNED_INT -> Array.setInt(cells, at, (int) bits);
                default -> Array.setLong(cells, at, bits);
            }
        }
        return cells;
    }

    private static Object emptyCells(Variable variable, Box box) {
        int cells = (int) box.cells();
        return switch (variable.type()) {
            case BOOLEAN -> new boolean[cells];
            case BYTE, UNSIGNED_BYTE -> new byte[cells];
            case SHORT -> new short[cells];
            case CHAR -> new char[cells];
            case INT, UNSIGNED_INT -> new int[cells];
            case LONG, UNSIGNED_LONG -> new long[cells];
            case FLOAT -> new float[cells];
            case DOUBLE -> new double[cells];
        };
    }
}
