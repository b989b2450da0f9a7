package io.tidegate.flink;

import static io.tidegate.flink.Publishers.PATIENCE;
import static io.tidegate.flink.Publishers.patiently;
import static io.tidegate.flink.Publishers.ticks;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DynamicEvent;
import io.tidegate.Notice;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.attr.AttrList;
import io.tidegate.flink.Publishers.Run;
import io.tidegate.flink.Publishers.Tick;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.connector.testframe.environment.TestEnvironmentSettings;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What Flink's suites leave out: discovery, event time, types and refusals. */
@Tag("long")
class JobsTest {
    private static final LoopbackCluster CLUSTER = new LoopbackCluster();

    @RegisterExtension
    final Publishers publishers = new Publishers();

    private final StreamExecutionEnvironment env =
            CLUSTER.createExecutionEnvironment(TestEnvironmentSettings.builder().build());

    @BeforeAll
    static void startCluster() throws Exception {
        CLUSTER.startUp();
    }

    @AfterAll
    static void stopCluster() throws Exception {
        CLUSTER.tearDown();
    }

    @BeforeEach
    void forbidKryoAndRestarts() {
        env.configure(new Configuration()
                .set(PipelineOptions.GENERIC_TYPES, false)
                .set(RestartStrategyOptions.RESTART_STRATEGY, "none"));
        env.setParallelism(3);
    }

    private <T> TidegateSource.Builder<T> source(String stream, Class<T> type) {
        return TidegateSource.builder(stream, type).from(publishers.folder()).discoveryInterval(Duration.ofMillis(100));
    }

    private <T> DataStream<T> read(TidegateSource.Builder<T> source) {
        return env.fromSource(source.build(), WatermarkStrategy.forMonotonousTimestamps(), "source");
    }

    /** Sends a job's result through the sink, to a subscriber whose list is returned. */
    private <T> List<T> collect(DataStream<T> results, Class<T> type) {
        List<T> received = new CopyOnWriteArrayList<>();
        ConnectionManager subscriber = publishers.manager();
        results.rebalance()
                .sinkTo(TidegateSink.builder("results", type)
                        .to(subscriber.listen())
                        .build());
        subscriber.subscribe("results", type).onEvent(event -> received.add(event));
        return received;
    }

    private static void awaitSuccess(JobClient job) throws Exception {
        job.getJobExecutionResult().get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }

    @Test
    void publishersAndStreamsThatComeLaterAreReadFromTheirFirstEvent() throws Exception {
        env.enableCheckpointing(100);
        Run<DynamicEvent> first = publishers.start("p", DynamicEvent.class, publishers.log("p"));
        first.events().awaitStored(first.events().submit(DynamicEvent.fromJson("{\"old\":0}")), PATIENCE);
        List<DynamicEvent> received = collect(
                read(source("tick*", DynamicEvent.class)
                        .subscription(AttrList.parse("start=latest"))
                        .bounded(3)),
                DynamicEvent.class);
        JobClient job = env.executeAsync();
        first.events().awaitSubscribers(1, PATIENCE);

        List<DynamicEvent> events = Stream.of("{\"a\":1}", "{\"b\":[1.5,{}]}", "{\"c\":{\"d\":null}}")
                .map(DynamicEvent::fromJson)
                .toList();
        first.manager().publish("other", String.class).submit("does not match");
        List<Publication<DynamicEvent>> all = List.of(
                first.events(),
                publishers.start("q", DynamicEvent.class, publishers.log("q")).events(),
                first.manager().publish("ticks.more", DynamicEvent.class, AttrList.parse("retain=1")));
        for (int i = 0; i < all.size(); i++) {
            all.get(i).submit(events.get(i));
            all.get(i).end();
        }

        awaitSuccess(job);
        assertThat(received).containsExactlyInAnyOrderElementsOf(events);
    }

    @Test
    void latestIsTheSamePlaceForEveryStartBeforeTheFirstCheckpoint() throws Exception {
        Run<Tick> input = publishers.start("p", publishers.log("p"));
        input.events().awaitStored(input.events().submitAll(ticks(1, 3)), PATIENCE);
        TidegateSource<Tick> source = source(Publishers.STREAM, Tick.class)
                .subscription(AttrList.parse("start=latest"))
                .bounded()
                .build();
        input.submit(ticks(4, 6));
        input.events().end();
        List<Tick> received = collect(env.fromSource(source, WatermarkStrategy.noWatermarks(), "source"), Tick.class);

        awaitSuccess(env.executeAsync());

        assertThat(received).containsExactlyInAnyOrderElementsOf(ticks(4, 6));
    }

    @Test
    void neitherIdleReadersNorEndedStreamsHoldTheWatermarkBack() throws Exception {
        Run<Tick> ended = publishers.start("p", publishers.log("p"));
        Run<Tick> live = publishers.start("q", publishers.log("q"));
        DataStream<Tick> latest = read(source(Publishers.STREAM, Tick.class).timestamps(Tick::at))
                .windowAll(TumblingEventTimeWindows.of(Duration.ofSeconds(10)))
                .reduce((a, b) -> a.n() > b.n() ? a : b);
        List<Tick> received = collect(latest, Tick.class);
        JobClient job = env.executeAsync();
        ended.submit(ticks(1, 2));
        ended.events().end();
        live.submit(ticks(3, 25));
        patiently().untilAsserted(() -> assertThat(received).extracting(Tick::n).containsExactlyInAnyOrder(9L, 19L));

        ended.leave();
        live.events().end();
        publishers.start("p", publishers.log("p")).submit(ticks(36, 45));
        patiently().untilAsserted(() -> assertThat(received).contains(Tick.of(25), Tick.of(39)));
        job.cancel().get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }

    /** Fails the first checkpoint that follows the end of its input. */
    private static final class FailsAtTheEnd extends AbstractStreamOperator<Tick>
            implements OneInputStreamOperator<Tick, Tick> {
        static final AtomicBoolean CHECKPOINTED = new AtomicBoolean();
        private static final long serialVersionUID = 1L;

        private boolean finished;

        @Override
        public void processElement(StreamRecord<Tick> element) {
            output.collect(element);
        }

        @Override
        public void notifyCheckpointComplete(long checkpoint) {
            CHECKPOINTED.set(true);
        }

        @Override
        public void finish() {
            finished = true;
        }

        @Override
        public void prepareSnapshotPreBarrier(long checkpoint) {
            if (finished && getRuntimeContext().getTaskInfo().getAttemptNumber() == 0) {
                throw new IllegalStateException("planned");
            }
        }
    }

    @Test
    void aFailureAtTheLastCheckpointIsNeitherAnEndNorALossToSubscribers() throws Exception {
        env.configure(new Configuration()
                .set(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay")
                .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_ATTEMPTS, 3));
        env.enableCheckpointing(100);
        ConnectionManager subscriber = publishers.manager();
        List<Notice.Kind> notices = new CopyOnWriteArrayList<>();
        subscriber.onNotice(notice -> notices.add(notice.kind()));
        List<Long> received = new CopyOnWriteArrayList<>();
        Subscription<Tick> subscription = subscriber
                .subscribe("results", Tick.class)
                .onEvent((tick, info) -> received.add(info.restarted() ? -1 : tick.n()));
        Run<Tick> input = publishers.start("p", publishers.log("p"));
        read(source(Publishers.STREAM, Tick.class).bounded())
                .rebalance()
                .transform("failure", TidegateTypes.of(Tick.class), new FailsAtTheEnd())
                .sinkTo(TidegateSink.builder("results", Tick.class)
                        .to(subscriber.listen())
                        .build());
        JobClient job = env.executeAsync();
        patiently().untilTrue(FailsAtTheEnd.CHECKPOINTED);

        input.submit(ticks(1, 30));
        input.events().end();
        awaitSuccess(job);

        subscription.awaitEnd(3, PATIENCE);
        assertThat(received)
                .hasSameElementsAs(LongStream.rangeClosed(1, 30).boxed().toList());
        patiently().until(() -> Collections.frequency(notices, Notice.Kind.PUBLISHER_JOINED) == 6);
        patiently().until(() -> Collections.frequency(notices, Notice.Kind.PUBLISHER_LOST) == 3);
    }

    @Test
    void aBatchJobEndsItsStreams() throws Exception {
        env.setRuntimeMode(RuntimeExecutionMode.BATCH);
        ConnectionManager subscriber = publishers.manager();
        List<Tick> received = new CopyOnWriteArrayList<>();
        Subscription<Tick> subscription =
                subscriber.subscribe("results", Tick.class).onEvent(tick -> received.add(tick));
        env.fromSequence(1, 30)
                .map(Tick::of, TidegateTypes.of(Tick.class))
                .sinkTo(TidegateSink.builder("results", Tick.class)
                        .to(subscriber.listen())
                        .build());

        awaitSuccess(env.executeAsync());

        subscription.awaitEnd(3, PATIENCE);
        assertThat(received).containsExactlyInAnyOrderElementsOf(ticks(1, 30));
    }

    @Test
    void aStreamWithoutALogFailsAtOnceIfCheckpointingIsOff() {
        publishers.start("p", "");
        collect(read(source(Publishers.STREAM, Tick.class)), Tick.class);

        assertThatThrownBy(() -> awaitSuccess(env.executeAsync())).hasStackTraceContaining("checkpointing is off");
    }

    @Test
    void whatALaterPublisherSubmittedBeforeItWasFoundIsAGap() throws Exception {
        env.enableCheckpointing(100);
        Run<Tick> first = publishers.start("p", "");
        collect(read(source(Publishers.STREAM, Tick.class)), Tick.class);
        JobClient job = env.executeAsync();
        first.events().awaitSubscribers(1, PATIENCE);
        ConnectionManager later = publishers.manager();
        later.publish(Publishers.STREAM, Tick.class, AttrList.parse("retain=1")).submitAll(ticks(1, 5));
        later.listen(AttrList.empty().with("contact-file", publishers.root.resolve("contacts/q.contact")));

        assertThatThrownBy(() -> awaitSuccess(job)).hasStackTraceContaining("4 events of stream ticks");
    }

    @Test
    void aNamedPublisherThatNeverComesFailsTheJob() {
        collect(
                read(source(Publishers.STREAM, Tick.class)
                        .from(Contact.of(publishers.root.resolve("absent")))
                        .manager(AttrList.parse("connect-timeout=200ms"))),
                Tick.class);

        assertThatThrownBy(() -> awaitSuccess(env.executeAsync()))
                .hasStackTraceContaining("cannot ask")
                .hasStackTraceContaining("absent");
    }
}
