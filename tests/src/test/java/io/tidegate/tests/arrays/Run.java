package io.tidegate.tests.arrays;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.arrays.ArrayReader;
import io.tidegate.arrays.ArrayWriter;
import io.tidegate.arrays.Box;
import io.tidegate.arrays.Step;
import io.tidegate.arrays.StepWriter;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Rig;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The writers of one run, each with a manager that listens in their folder. Rank r has rows 8r to 8r + 8 of a field. */
final class Run {
    static final int ROWS = 8;

    final List<ArrayWriter> writers = new ArrayList<>();
    final Contact folder;
    private final List<ConnectionManager> managers = new ArrayList<>();
    private final Rig rig;
    private final long columns;

    Run(Rig rig, int ranks, long columns, String manager, IntFunction<String> publication) {
        this.rig = rig;
        this.columns = columns;
        folder = Contact.folder(rig.file("writers"));
        for (int rank = 0; rank < ranks; rank++) {
            ConnectionManager own = rig.manager(manager);
            managers.add(own);
            own.listen(rig.address(rig.route)
                    .with(
                            "contact-file",
                            rig.file("writers").resolve(rank + ".contact").toString()));
            writers.add(ArrayWriter.open(own, "run", rank, ranks, AttrList.parse(publication.apply(rank))));
        }
    }

    Run(Rig rig, int ranks) {
        this(rig, ranks, 4, "", rank -> "");
    }

    ArrayReader reader(String settings) {
        return ArrayReader.open(rig.manager(""), "run", List.of(folder), AttrList.parse(settings));
    }

    void awaitReaders(int count) {
        writers.forEach(writer -> writer.awaitReaders(count, PATIENCE));
    }

    void write(long step) {
        IntStream.range(0, writers.size()).forEach(rank -> write(step, rank));
    }

    void write(long step, int rank) {
        long[] cells = LongStream.range(0, ROWS * columns)
                .map(cell -> step + rank * ROWS * columns + cell)
                .toArray();
        try (StepWriter out = writers.get(rank).beginStep(step)) {
            out.put("field", shape(), new long[] {(long) rank * ROWS, 0}, new long[] {ROWS, columns}, cells);
        }
    }

    void close() {
        managers.forEach(ConnectionManager::close);
    }

    void end() {
        writers.forEach(ArrayWriter::end);
    }

    /** Reads the first column, which every writer has a part of. */
    void assertWhole(Step step) {
        long[] column = new long[ROWS * writers.size()];
        step.get("field", Box.whole(column.length, 1), column);
        assertThat(column)
                .isEqualTo(LongStream.range(0, column.length)
                        .map(row -> step.number() + row * columns)
                        .toArray());
    }

    /** Returns the numbers of all the steps to the end, each checked. */
    List<Long> readAll(ArrayReader reader) {
        List<Long> numbers = new ArrayList<>();
        try (reader) {
            for (Step step = reader.next(PATIENCE); step != null; step = reader.next(PATIENCE)) {
                assertWhole(step);
                numbers.add(step.number());
            }
        }
        return numbers;
    }

    private long[] shape() {
        return new long[] {(long) ROWS * writers.size(), columns};
    }
}
