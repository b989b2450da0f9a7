package io.tidegate.flink;

import static io.tidegate.flink.Publishers.PATIENCE;
import static io.tidegate.flink.Publishers.patiently;
import static io.tidegate.flink.Publishers.ticks;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.StreamInfo;
import io.tidegate.attr.AttrList;
import io.tidegate.flink.Publishers.Run;
import io.tidegate.flink.Publishers.Tick;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.Gauge;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PublisherReaderTest {
    @RegisterExtension
    final Publishers publishers = new Publishers();

    private final List<DrivenReader<?>> readers = new ArrayList<>();

    @AfterEach
    void failTheJob() throws Exception {
        for (DrivenReader<?> reader : readers) {
            reader.close();
        }
        readers.clear();
    }

    private <T> TidegateSource.Builder<T> source(Class<T> type) {
        return TidegateSource.builder(Publishers.STREAM, type)
                .from(publishers.folder())
                .discoveryInterval(Duration.ofMillis(20));
    }

    private TidegateSource.Builder<Tick> source() {
        return source(Tick.class);
    }

    private List<PublisherSplit> splitOf(Run<?> run) {
        return splitOf(run, "earliest", 0);
    }

    private List<PublisherSplit> splitOf(Run<?> run, String start, long position) {
        StreamInfo info = publishers.manager().streams(run.contact()).get(0);
        return List.of(new PublisherSplit(
                info.name(),
                info.origin(),
                info.hasLog(),
                run.contact().toString(),
                "job",
                start,
                PublisherSplit.owedAfter(start, info),
                position,
                0,
                false));
    }

    private <T> DrivenReader<T> read(TidegateSource.Builder<T> source, List<PublisherSplit> splits) {
        var reader = new DrivenReader<>(source, splits);
        readers.add(reader);
        return reader;
    }

    private <T> DrivenReader<T> join(TidegateSource.Builder<T> source, Run<?> run) {
        DrivenReader<T> reader = read(source, splitOf(run));
        run.events().awaitSubscribers(1, PATIENCE);
        return reader;
    }

    /** Has a job read three events, complete a checkpoint and fail. */
    private List<PublisherSplit> checkpointAfterThree(Run<Tick> run) throws Exception {
        DrivenReader<Tick> reader = join(source(), run);
        run.submit(ticks(1, 3));
        reader.await(3);
        List<PublisherSplit> state = reader.checkpoint(1);
        failTheJob();
        return state;
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRestoredReaderGoesOnFromItsCheckpointThoughThatWasNeverAnnounced(boolean logged) throws Exception {
        Run<Tick> run = publishers.start("p", logged ? publishers.log("log") : "");
        DrivenReader<Tick> first = join(source(), run);
        run.submit(ticks(1, 3));
        first.await(3);
        List<PublisherSplit> state = first.reader.snapshotState(1);
        run.submit(ticks(4, 5));
        first.await(5);
        failTheJob();
        run.submit(ticks(6, 7));

        assertThat(read(source(), state).await(4)).isEqualTo(ticks(4, 7));
    }

    @Test
    void aLogIsFollowedPastItsEndAndToAnotherContact() {
        Run<Tick> first = publishers.start("p", publishers.log("log"));
        DrivenReader<Tick> reader = join(source(), first);
        first.submit(ticks(1, 3));
        first.events().end();
        reader.awaitSplitEnd();
        assertThat(reader.idle).isTrue();
        first.leave();
        publishers.start("q", publishers.log("log")).submit(ticks(4, 5));

        assertThat(reader.await(5)).isEqualTo(ticks(1, 5));
    }

    @Test
    void aSplitThatStartsAtTheEarliestIsOwedWhatWasThereWhenItWasFound() {
        Run<Tick> run = publishers.start("p", publishers.log("log"));
        run.events().awaitStored(run.events().submitAll(ticks(1, 3)), PATIENCE);

        assertThat(splitOf(run, "earliest", PublisherSplit.UNREAD).get(0).owedAfter())
                .isZero();
        assertThat(splitOf(run, "2020-01-01T00:00:00Z", PublisherSplit.UNREAD)
                        .get(0)
                        .owedAfter())
                .isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"read", "earliest", "2020-01-01T00:00:00Z"})
    void aLogThatIsTrimmedPastTheCheckpointFailsUnlessThatIsTolerated(String start) throws Exception {
        Run<Tick> run = publishers.start("p", publishers.log("log") + ", log.keep=1MiB");
        List<PublisherSplit> state =
                start.equals("read") ? checkpointAfterThree(run) : splitOf(run, start, PublisherSplit.UNREAD);
        publishers.fillUntilTrimmed(run, "log");

        read(source(), state).assertFails("were missed", "log.keep", "tolerateLoss()");
        DrivenReader<Tick> tolerant = read(source().tolerateLoss(), state);
        assertThat(tolerant.await(1).get(0).n()).isGreaterThan(4);
        assertThat(tolerant.group.getNumRecordsInErrorsCounter().getCount()).isOne();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCheckpointIsNotAppliedToAnotherLogOrPublication(boolean logged) throws Exception {
        Run<Tick> run = publishers.start("p", logged ? publishers.log("log") : "");
        List<PublisherSplit> state = checkpointAfterThree(run);
        run.leave();
        publishers.start("p", logged ? publishers.log("other") : "retain=10").submit(ticks(11, 20));

        read(source(), state).assertFails(logged ? "replaced by another" : "restarted without a log");
        assertThat(read(source().tolerateLoss().bounded(), state).awaitEndOfInput())
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRunningReaderDoesNotGoOnWithAnotherLogOrPublication(boolean logged) {
        Run<Tick> run = publishers.start("p", logged ? publishers.log("log") : "");
        DrivenReader<Tick> reader = join(source(), run);
        run.submit(ticks(1, 1));
        reader.await(1);
        run.leave();
        publishers.start("p", logged ? publishers.log("other") : "retain=10").submit(ticks(11, 12));

        // It left without ending the stream or, if that news went with the connection, restarted without a log.
        reader.assertFails(logged ? "replaced by another" : "without");
        assertThat(reader.emitted()).isEqualTo(ticks(1, 1));
    }

    @ParameterizedTest
    @ValueSource(longs = {PublisherSplit.UNREAD, 0})
    void aRunningReaderNoticesAnotherLogThatIsQuiet(long position) {
        Run<Tick> other = publishers.start("q", publishers.log("other"));
        other.events().awaitStored(other.events().submitAll(ticks(11, 12)), PATIENCE);
        other.leave();
        Run<Tick> run = publishers.start("p", publishers.log("log"));
        DrivenReader<Tick> reader = read(source(), splitOf(run, "earliest", position));
        run.submit(ticks(1, 1));
        reader.await(1);
        run.leave();
        publishers.start("p", publishers.log("other"));

        reader.assertFails("replaced by another");
        assertThat(reader.emitted()).isEqualTo(ticks(1, 1));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRunningReaderFollowsALogThatMovedThoughAnotherTookItsContact(boolean quiet) {
        Run<Tick> run = publishers.start("p", publishers.log("log"));
        DrivenReader<Tick> reader = join(source(), run);
        run.events().awaitStored(run.events().submitAll(ticks(1, 1)), PATIENCE);
        reader.await(1);
        run.leave();
        publishers.start("q", publishers.log("log")).submit(ticks(2, 3));
        Run<Tick> other = publishers.start("p", publishers.log("other"));
        if (!quiet) {
            other.submit(ticks(11, 12));
        }

        assertThat(reader.await(3)).isEqualTo(ticks(1, 3));
    }

    @Test
    void aLostPublisherFailsARunningReaderAndARestoredOne() {
        Run<Tick> run = publishers.start("p", publishers.log("log"));
        List<PublisherSplit> state = splitOf(run);
        DrivenReader<Tick> reader = join(source().subscription(AttrList.parse("redial-timeout=0")), run);
        run.submit(ticks(1, 1));
        reader.await(1);
        run.leave();

        reader.assertFails("publisher ", "stream ticks", "tolerateLoss()");
        read(source().subscription(AttrList.parse("redial-timeout=0")), state).assertFails("lost the publisher");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aGapBeforeAnEventOrTheEndFailsEachAttempt(boolean atEnd) throws Exception {
        Run<Tick> run = publishers.start("p", "");
        DrivenReader<Tick> reader = join(source(), run);
        run.submit(ticks(1, 1));
        run.events().reportGap(7, false);
        run.submit(atEnd ? List.of() : ticks(2, 2));
        run.events().end();

        reader.assertFails("7 events");
        assertThat(reader.emitted()).isEqualTo(ticks(1, 1));
        failTheJob();

        DrivenReader<Tick> again = read(source(), splitOf(run));
        again.assertFails("7 events");
        assertThat(again.emitted()).isEqualTo(ticks(1, 1));
    }

    @Test
    void anUnreadableEventFailsEachAttemptBeforeAnyLaterOneIsEmitted() throws Exception {
        Run<DynamicEvent> run = publishers.start("p", DynamicEvent.class, "");
        DrivenReader<Tick> reader = join(source(), run);
        run.submit(Stream.of("{\"n\":1}", "{\"n\":null}", "{\"n\":3}")
                .map(DynamicEvent::fromJson)
                .toList());

        reader.assertFails("read");
        assertThat(reader.emitted()).extracting(Tick::n).containsExactly(1L);
        List<PublisherSplit> state = reader.checkpoint(1);
        failTheJob();

        DrivenReader<Tick> again = read(source(), state);
        again.assertFails("stream ticks");
        assertThat(again.emitted()).isEmpty();
    }

    @Test
    void anAbortedCheckpointAcknowledgesNothingAndTheNextCoversIt() throws Exception {
        Run<Tick> run = publishers.start("p", "");
        DrivenReader<Tick> reader = join(source(), run);
        run.submit(ticks(1, 3));
        reader.await(3);
        reader.reader.snapshotState(1);
        reader.reader.notifyCheckpointAborted(1);
        assertThatThrownBy(() -> run.events().awaitHandled(1, Duration.ofMillis(50)))
                .isInstanceOf(DeadlineException.class);

        List<PublisherSplit> state = reader.reader.snapshotState(2);
        run.submit(ticks(4, 4));
        reader.await(4);
        reader.reader.notifyCheckpointComplete(2);
        run.events().awaitHandled(3, PATIENCE);
        failTheJob();
        assertThat(read(source(), state).await(1)).isEqualTo(ticks(4, 4));
    }

    @Test
    void anOlderCheckpointFailsOnceAPublisherWithoutALogHasLetGo() throws Exception {
        Run<Tick> run = publishers.start("p", "");
        DrivenReader<Tick> reader = join(source().where("n % 2 == 0"), run);
        run.submit(ticks(1, 3));
        reader.await(1);
        List<PublisherSplit> older = reader.checkpoint(1);
        run.submit(ticks(4, 7));
        assertThat(reader.await(3)).extracting(Tick::n).containsExactly(2L, 4L, 6L);
        List<PublisherSplit> latest = reader.checkpoint(2);
        run.events().awaitHandled(6, PATIENCE);
        failTheJob();
        run.submit(ticks(8, 8));

        read(source().where("n % 2 == 0"), older).assertFails("let go of 2 events");
        failTheJob();
        assertThat(read(source().where("n % 2 == 0"), latest).await(1)).isEqualTo(ticks(8, 8));
    }

    @Test
    void aPublisherWhoseQueueIsFullOfDeferredEventsGoesOnAtEachCheckpoint() throws Exception {
        Run<Tick> run = publishers.start("p", "queue=4KiB");
        DrivenReader<Tick> reader = join(source(), run);
        CompletableFuture<Void> submitting =
                CompletableFuture.runAsync(() -> ticks(1, 1_000).forEach(run.events()::submit));
        reader.pollUntil(() -> reader.emitted().size() > 100
                && run.events().statistics().get(0).holdingUp());
        assertThat(submitting).isNotDone();

        var checkpoints = new AtomicLong();
        patiently().until(() -> {
            reader.poll();
            reader.checkpoint(checkpoints.incrementAndGet());
            return reader.emitted().size() >= 1_000;
        });
        assertThat(reader.emitted()).isEqualTo(ticks(1, 1_000));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aBoundedReaderFinishesOnlyOnceItsLastReceiptsAreDone(boolean failsOver) throws Exception {
        Run<Tick> run = publishers.start("p", "");
        DrivenReader<Tick> first = join(source().bounded(), run);
        first.reader.notifyNoMoreSplits();
        run.submit(ticks(1, 3));
        run.events().end();
        first.awaitSplitEnd();
        assertThat(first.poll()).isEqualTo(InputStatus.NOTHING_AVAILABLE);
        assertThat(first.emitted()).isEqualTo(ticks(1, 3));
        List<PublisherSplit> state = first.reader.snapshotState(1);
        if (failsOver) {
            failTheJob();
        }

        DrivenReader<Tick> last = failsOver ? read(source().bounded(), state) : first;
        last.reader.notifyNoMoreSplits();
        var checkpoints = new AtomicLong(1);
        patiently()
                .until(() -> last.checkpoint(checkpoints.incrementAndGet()) != null
                        && last.poll() == InputStatus.END_OF_INPUT);
        assertThat(last.emitted()).hasSize(failsOver ? 0 : 3);
        run.events().awaitHandled(3, PATIENCE);
    }

    @Test
    void aPublisherWithNothingToSendMayLeaveOnceItHasASubscriber() {
        Run<Tick> run = publishers.start("p", "");
        DrivenReader<Tick> reader = join(source().bounded(), run);
        run.events().end();
        run.leave();

        assertThat(reader.awaitEndOfInput()).isEmpty();
    }

    /** Publishes one event, and stays until its input ends. */
    static final class Doomed {
        public static void main(String[] args) throws IOException {
            var manager = ConnectionManager.open();
            var events = manager.publish(Publishers.STREAM, Tick.class);
            manager.listen(AttrList.empty().with("contact-file", args[0]));
            events.awaitSubscribers(1, PATIENCE);
            events.submit(Tick.of(1));
            System.in.read();
        }
    }

    @Tag("long")
    @Test
    void aSuccessorWithoutALogIsNotToldThatItsEventsWereTaken() throws Exception {
        Path file = publishers.root.resolve("contacts/p.contact");
        Process first = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Doomed.class.getName(),
                        file.toString())
                .start();
        DrivenReader<Tick> reader;
        try {
            reader = read(source(), splitOf(new Run<Tick>(null, null, Contact.of(file))));
            reader.await(1);
        } finally {
            assertThat(first.destroyForcibly().waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS))
                    .isTrue();
        }
        Run<Tick> second = publishers.start("p", "close-timeout=0");
        second.events().awaitSubscribers(1, PATIENCE);
        second.submit(ticks(11, 11));
        reader.assertFails("restarted without a log");

        failTheJob();

        assertThatThrownBy(second.events()::close).hasMessageContaining("1 event");
    }

    @Test
    void receiptsThatNoCheckpointComesForFail() {
        Run<Tick> run = publishers.start("p", "");
        DrivenReader<Tick> reader = join(source().receiptTimeout(Duration.ofMillis(1)), run);
        run.submit(ticks(1, 1));

        reader.assertFails("no checkpoint has completed", "enable checkpointing");
    }

    @Test
    void theMetricsCountWhatIsPendingAndWhatIsRead() {
        Run<Tick> run = publishers.start("p", publishers.log("log"));
        DrivenReader<Tick> reader = join(source(), run);
        run.submit(ticks(1, 5));
        Gauge<?> pending = (Gauge<?>) reader.metrics.get("pendingRecords");
        patiently().until(() -> pending.getValue().equals(5L));
        reader.await(5);

        assertThat(pending.getValue()).isEqualTo(0L);
        assertThat(reader.group.getIOMetricGroup().getNumRecordsInCounter().getCount())
                .isEqualTo(5);
        assertThat(reader.group.getIOMetricGroup().getNumBytesInCounter().getCount())
                .isEqualTo(5 * (8 + 13));
    }

    @Test
    void aPublisherThatRestartsOnItsLogRepeatsAndLosesNothing() {
        Run<Tick> run = publishers.start("p", publishers.log("log"));
        DrivenReader<Tick> reader = join(source(), run);
        run.submit(ticks(1, 3));
        reader.await(3);
        run.leave();
        publishers.start("p", publishers.log("log")).submit(ticks(4, 5));

        assertThat(reader.await(5)).isEqualTo(ticks(1, 5));
    }

    @Test
    void aPausedSplitWaitsWhileOthersGoOn() {
        Run<Tick> paused = publishers.start("p", "");
        Run<Tick> other = publishers.start("q", "retain=10");
        DrivenReader<Tick> reader = join(source(), paused);
        reader.reader.pauseOrResumeSplits(List.of(splitOf(paused).get(0).splitId()), List.of());
        paused.submit(ticks(3, 4));
        other.submit(ticks(1, 2));
        reader.reader.addSplits(splitOf(other));
        assertThat(reader.await(2)).isEqualTo(ticks(1, 2));

        reader.reader.pauseOrResumeSplits(
                List.of(), List.of(splitOf(paused).get(0).splitId()));
        assertThat(reader.await(4)).isEqualTo(ticks(1, 4));
    }

    @Test
    void theBlocksOfADynamicEventAreCopiedAndThoseOfARecordAreRefused() {
        record Part(Block cells) {}
        record Step(long n, List<Part> parts) {}
        record CopiedPart(byte[] cells) {}
        record CopiedStep(long n, List<CopiedPart> parts) {}
        byte[] cells = new byte[300_000];
        new Random(1).nextBytes(cells);
        Run<Step> run = publishers.start("p", Step.class, "");
        DrivenReader<DynamicEvent> reader = join(source(DynamicEvent.class), run);
        try (Block block = run.manager().allocate(cells.length)) {
            block.put(0, cells);
            run.events().submit(new Step(7, List.of(new Part(block))));
        }

        assertThat(reader.await(1))
                .containsExactly(DynamicEvent.of(
                        Format.of(CopiedStep.class), 7L, List.of(DynamicEvent.of(Format.of(CopiedPart.class), cells))));
        assertThatThrownBy(() -> source(Step.class)).hasMessageContaining("holds a Block");
    }

    @ParameterizedTest
    @ValueSource(strings = {"overflow=latest", "delivery=at-most-once", "subscriber=me", "start=retained"})
    void aSettingThatWouldBreakTheGuaranteeIsRefused(String setting) {
        assertThatThrownBy(source().subscription(AttrList.parse(setting))::build)
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(setting);
    }
}
