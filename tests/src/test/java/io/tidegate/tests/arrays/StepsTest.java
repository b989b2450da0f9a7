package io.tidegate.tests.arrays;

import static io.tidegate.tests.support.Rig.MOMENT;
import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.FormatException;
import io.tidegate.PeerLostException;
import io.tidegate.WithdrawnException;
import io.tidegate.arrays.ArrayReader;
import io.tidegate.arrays.ArrayWriter;
import io.tidegate.arrays.Box;
import io.tidegate.arrays.ElementType;
import io.tidegate.arrays.Order;
import io.tidegate.arrays.ReaderRank;
import io.tidegate.arrays.Step;
import io.tidegate.arrays.StepWriter;
import io.tidegate.arrays.Variable;
import io.tidegate.arrays.ZarrGroup;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Steps are whole, or are an error that names the cause. */
class StepsTest {
    @RegisterExtension
    final Rig rig = new Rig(Route.FABRIC_LOCAL);

    @Test
    void aReaderGetsEveryStepThoughOneWriterRunsFarAhead() {
        var run = new Run(rig, 2);
        ArrayReader reader = run.reader("");
        run.awaitReaders(1);
        for (int rank = 0; rank < 2; rank++) {
            for (int step = 0; step < 200; step++) {
                run.write(step, rank);
            }
        }
        run.end();

        assertThat(run.readAll(reader))
                .isEqualTo(LongStream.range(0, 200).boxed().toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"latest", "drop-oldest"})
    void aViewerThatStallsHoldsUpNoWriterAndGoesOnWithWholeSteps(String overflow) {
        var run = new Run(rig, 4, 1 << 13, "memory.send=2MiB", rank -> "");
        try (ArrayReader viewer = run.reader("overflow=" + overflow)) {
            run.awaitReaders(1);
            long before = -1;
            for (long newest = 9; newest < 60; newest += 10) {
                LongStream.rangeClosed(newest - 9, newest).forEach(run::write);
                while (before < newest) {
                    Step step = viewer.next(PATIENCE);
                    assertThat(step.missed()).isEqualTo(step.number() - before - 1);
                    before = step.number();
                    try {
                        run.assertWhole(step);
                    } catch (WithdrawnException e) {
                        assertThat(step.number()).isLessThan(newest);
                    }
                }
            }
        }
    }

    @Test
    void aSecondWriterOfOneRankIsToldThatItsStepWasNotRead() {
        var run = new Run(rig, 1);
        ConnectionManager other = rig.manager("");
        ArrayWriter second = ArrayWriter.open(other, "run", 0, 1);
        try (ArrayReader reader =
                ArrayReader.open(rig.manager(""), "run", List.of(run.folder, rig.listen(other)), AttrList.empty())) {
            run.awaitReaders(1);
            run.write(0);
            reader.next(PATIENCE);
            second.beginStep().close();

            assertThatThrownBy(() -> reader.next(PATIENCE)).hasMessageContaining("two writers have that rank");
            assertThatThrownBy(() -> second.awaitRead(PATIENCE)).hasMessageContaining("two writers have that rank");
        }
    }

    @Test
    void cellsThatWereComputedInABlockTakeNoFurtherMemory() {
        ConnectionManager cm = rig.manager("memory.send=6MiB");
        Contact contact = rig.listen(cm);
        Variable field = Variable.of("field", ElementType.LONG, 1 << 19);
        try (var out = ArrayWriter.open(cm, "run", 0, 1);
                var in = ArrayReader.open(rig.manager(""), "run", contact)) {
            try (Block cells = cm.allocate(4 << 20)) {
                cells.putLong(8 * 7, 42);
                assertThatThrownBy(() -> out.beginStep().put(field, Box.whole(5), Order.C, cells))
                        .hasMessageContaining("takes a block of 40 bytes");
                try (var step = out.beginStep()) {
                    step.put(field, Box.whole(1 << 19), Order.C, cells);
                }
            }
            long[] read = new long[2];
            in.next(PATIENCE).get("field", Box.of(new long[] {6}, new long[] {2}), read);
            assertThat(read).containsExactly(0, 42);
        }
    }

    @Test
    void anAbandonedLastStepIsNoCleanEnd() {
        var run = new Run(rig, 1);
        try (ArrayReader reader = run.reader("")) {
            run.awaitReaders(1);
            run.writers.get(0).beginStep().abandon();
            run.end();

            assertThatThrownBy(() -> reader.next(PATIENCE)).hasMessageContaining("dropped the last 1");
        }
    }

    @Test
    void aFloatingFillValueIsKeptAsXarrayReadsIt() throws IOException {
        var run = new Run(rig, 1);
        ArrayReader reader = run.reader("");
        run.awaitReaders(1);
        try (StepWriter out = run.writers.get(0).beginStep()) {
            out.put(
                    Variable.of("t", ElementType.FLOAT).withAttributes(AttrList.parse("_FillValue=1")),
                    Box.whole(),
                    new float[1]);
        }
        run.end();

        ZarrGroup.at(rig.file("out.zarr"), List.of()).write(reader, PATIENCE);

        assertThat(rig.file("out.zarr/t/zarr.json")).content().contains("\"_FillValue\":\"AAAAAAAA8D8=\"");
    }

    @Test
    void noNameLeadsOutOfAZarrGroup() {
        var run = new Run(rig, 1);
        ArrayReader reader = run.reader("");
        run.awaitReaders(1);
        try (StepWriter out = run.writers.get(0).beginStep()) {
            out.put("../x" + Character.toString(0x2028), 1);
        }

        assertThatThrownBy(() -> ZarrGroup.at(rig.file("out.zarr"), List.of()).write(reader, PATIENCE))
                .hasMessageContaining("allows no array named");
        assertThatThrownBy(() -> run.writers.get(0).awaitRead(PATIENCE)).hasMessageContaining("allows no array named");
    }

    @Test
    void aLateReaderBeginsAtTheFirstStepThatAllWritersSendIt() {
        var run = new Run(rig, 2);
        run.write(0);
        run.write(1, 0);
        ArrayReader reader = run.reader("");
        run.awaitReaders(1);

        run.write(1, 1);
        run.write(2);
        run.end();

        assertThat(run.readAll(reader)).containsExactly(2L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"overflow=block", "overflow=latest"})
    void theRanksOfOneReaderThatJoinARunningJobGetTheSameSteps(String settings) throws Exception {
        var run = new Run(rig, 2);
        List<ArrayReader> ranks = twoRanks(run, settings);
        assertThatThrownBy(() -> ranks.get(0).next(MOMENT))
                .hasMessageContaining("rank 1 of reader analysis has not asked");
        CompletableFuture<Void> job = CompletableFuture.runAsync(
                () -> {
                    LongStream.range(0, 500).forEach(run::write);
                    run.awaitReaders(2);
                    LongStream.range(500, 600).forEach(run::write);
                    run.end();
                },
                StepsTest::onItsOwnThread);
        CompletableFuture<List<Long>> other =
                CompletableFuture.supplyAsync(() -> run.readAll(ranks.get(1)), StepsTest::onItsOwnThread);

        assertThat(run.readAll(ranks.get(0)))
                .isSorted()
                .endsWith(599L)
                .isEqualTo(other.get(PATIENCE.toSeconds(), TimeUnit.SECONDS));
        job.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aRankThatClosesIsAFailureForTheOther(int leaving) throws Exception {
        var run = new Run(rig, 2, 4, "", rank -> "retain=2");
        List<ArrayReader> ranks = twoRanks(run, "");
        run.write(0);
        run.write(1);
        try (ArrayReader staying = ranks.get(1 - leaving)) {
            CompletableFuture<Void> other = CompletableFuture.runAsync(
                    () -> run.assertWhole(ranks.get(leaving).next(PATIENCE)), StepsTest::onItsOwnThread);
            run.assertWhole(staying.next(PATIENCE));
            other.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);

            ranks.get(leaving).close();

            assertThatThrownBy(() -> staying.next(PATIENCE)).isInstanceOf(PeerLostException.class);
        }
    }

    private List<ArrayReader> twoRanks(Run run, String settings) {
        List<ConnectionManager> managers = List.of(rig.manager(""), rig.manager(""));
        Contact first = rig.listen(managers.get(0));
        return IntStream.range(0, 2)
                .mapToObj(rank -> ArrayReader.open(
                        managers.get(rank),
                        "run",
                        List.of(run.folder),
                        AttrList.parse(settings),
                        new ReaderRank("analysis", rank, 2, first)))
                .toList();
    }

    private static void onItsOwnThread(Runnable work) {
        new Thread(work).start();
    }

    @Test
    void aShareThatCanNeverFitIsRefusedAndCountedAsMissed() {
        var run = new Run(rig, 1, 4, "memory.send=1MiB", rank -> "");
        try (ArrayReader reader = run.reader("")) {
            run.awaitReaders(1);
            Variable half = Variable.of("half", ElementType.BYTE, 1 << 19);
            try (StepWriter out = run.writers.get(0).beginStep()) {
                out.put(half, Box.whole(1 << 19), new byte[1 << 19]);
                assertThatThrownBy(() -> out.put(half, Box.whole(1 << 19), new byte[1 << 19]))
                        .hasMessageContaining("can never fit in memory.send=1 MiB");
            }
            run.write(1);

            assertThat(reader.next(PATIENCE).missed()).isOne();
        }
    }

    @Test
    void logsThatEndApartAreReplayedInWholeSteps() {
        IntFunction<String> logs = rank -> "log=" + rig.file("log" + rank);
        var crashed = new Run(rig, 2, 4, "", logs);
        crashed.write(0);
        crashed.write(1, 0);
        crashed.close();
        var run = new Run(rig, 2, 4, "", logs);
        assertThat(run.writers).extracting(ArrayWriter::lastStep).containsExactly(1L, 0L);
        assertThatThrownBy(run.writers.get(1)::beginStep).hasMessageContaining("above every rank's lastStep()");
        assertThatThrownBy(() -> run.write(1)).hasMessageContaining("cannot follow step 1");

        run.write(2);
        ArrayReader reader = run.reader("start=earliest");
        run.awaitReaders(1);
        run.end();

        assertThat(run.readAll(reader)).containsExactly(0L, 2L);
    }

    @Test
    void aMissingWriterIsNamedAndSoIsOneThatEndsEarly() {
        var run = new Run(rig, 3);
        try (ArrayReader reader = run.reader("")) {
            run.awaitReaders(1);
            run.write(0, 0);
            run.write(0, 2);
            patiently()
                    .untilAsserted(() -> assertThatThrownBy(() -> reader.next(MOMENT))
                            .hasMessageContaining("step 0 of stream run lacks writer 1 of 3"));

            run.end();

            assertThatThrownBy(() -> reader.next(PATIENCE))
                    .hasMessageContaining("lacks writer 1 of 3, and all have ended");
            assertThat(reader.next(PATIENCE)).isNull();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWriterThatLeavesWithoutEndingIsLost(boolean withinAStep) {
        var run = new Run(rig, 2);
        try (ArrayReader reader = run.reader("redial-timeout=0s")) {
            run.awaitReaders(1);
            run.write(0);
            reader.next(PATIENCE).close();
            if (withinAStep) {
                run.write(1, 0);
            }

            run.writers.get(0).end();
            run.writers.get(1).close();

            assertThatThrownBy(() -> reader.next(PATIENCE)).isInstanceOf(PeerLostException.class);
        }
    }

    @Test
    void holesOverlapsAndWrongSelectionsAreErrorsAndNeverZeros() {
        var run = new Run(rig, 2);
        try (ArrayReader reader = run.reader("")) {
            run.awaitReaders(1);
            for (int rank = 0; rank < 2; rank++) {
                try (StepWriter out = run.writers.get(rank).beginStep()) {
                    out.put("holed", new long[] {10}, new long[] {6L * rank}, new long[] {4}, new int[] {1, 2, 3, 4});
                    out.put("doubled", new long[] {10}, new long[] {4L * rank}, new long[] {6}, new int[6]);
                    out.put("rank", rank);
                }
            }
            Step step = reader.next(PATIENCE);
            int[] all = new int[10];

            assertThatThrownBy(() -> step.get("holed", Box.whole(10), all))
                    .hasMessageContaining("no writer has put 2 of the 10 cells");
            assertThatThrownBy(() -> step.get("doubled", Box.whole(10), all))
                    .hasMessageContaining("[0:6] of writer 0 and [4:10] of writer 1");
            assertThatThrownBy(() -> step.getLong("rank")).hasMessageContaining("different values of the scalar rank");
            assertThatThrownBy(() -> step.get("holed", Box.whole(11), new int[11]))
                    .hasMessage("[0:11] does not lie within int holed[10]");
            assertThatThrownBy(() -> step.get("holed", Box.whole(4), new long[4]))
                    .hasMessageContaining("takes int[4], and not long[4]");
            assertThatThrownBy(() -> step.getLong("heat"))
                    .hasMessageContaining("has no variable heat, but [holed, doubled, rank]");
            int[] some = new int[4];
            step.get("holed", Box.whole(4), some);
            assertThat(some).containsExactly(1, 2, 3, 4);
        }
    }

    @Test
    void aStepWhosePutFailedIsMissedWholeAndOneWhoseWritersDisagreeIsAnError() {
        var run = new Run(rig, 2);
        try (ArrayReader reader = run.reader("")) {
            run.awaitReaders(1);
            run.write(0, 0);
            try (StepWriter out = run.writers.get(1).beginStep()) {
                out.put("fine", 1);
                assertThatThrownBy(() -> out.put("bad", new long[] {1}, new long[] {1}, new long[] {1}, new int[1]))
                        .hasMessageContaining("does not lie within");
            }
            run.write(1);
            run.write(2, 0);
            try (StepWriter out = run.writers.get(1).beginStep()) {
                out.put("field", 1.5);
            }

            assertThat(reader.next(PATIENCE))
                    .extracting(Step::number, Step::missed)
                    .containsExactly(1L, 1L);
            assertThatThrownBy(() -> reader.next(PATIENCE))
                    .isInstanceOf(FormatException.class)
                    .hasMessageContaining("writer 1 puts double field[], and writer 0 puts long field[16, 4]");
            assertThatThrownBy(() -> run.writers.get(1).awaitRead(PATIENCE))
                    .hasMessageContaining("writer 1 puts double field[]");
        }
    }
}
