package io.tidegate.tests.rules;

import static io.tidegate.tests.rules.Origin.AT_LEAST_ONCE;
import static io.tidegate.tests.support.Rig.MOMENT;
import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ConnectionManager;
import io.tidegate.DeadlineException;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.tests.support.Relay;
import io.tidegate.tests.support.Rig;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An at-least-once pattern across a break. */
interface PatternChecks {
    @ParameterizedTest
    @ValueSource(ints = {0, 4})
    default void aStreamThatCameAndEndedDuringABreakCountsAsEnded(int events, Rig rig) {
        var origin = new Origin(rig, "");
        var link = rig.relay(origin.contact);
        var all = rig.manager("")
                .subscribe("job*", Job.class)
                .from(link.contact())
                .onEvent(job -> {});
        origin.separate(link);
        try (var brief = origin.manager.publish("job.brief", Job.class)) {
            for (int i = 1; i <= events; i++) {
                brief.submit(Job.of(i));
            }
            brief.end();
        }

        link.resume();

        if (events > 0) {
            assertThatThrownBy(() -> all.awaitEnd(1, PATIENCE)).hasMessageContaining("4 events were missed");
        }
        all.awaitEnd(1, PATIENCE);
    }

    @Test
    default void aStreamThatComesAndGoesDuringABreakStillArrives(Rig rig) {
        ConnectionManager publisher = rig.manager("redial-timeout=1h");
        Relay relay = rig.relay(rig.listen(publisher));
        List<String> streams = new CopyOnWriteArrayList<>();
        Subscription<Job> subscription = rig.manager(AT_LEAST_ONCE + ", redial-timeout=1h")
                .subscribe("run.*", Job.class)
                .from(relay.contact())
                .onEvent((job, info) -> streams.add(info.stream()));
        rig.onlyConnection(publisher);
        relay.suspend();
        patiently().until(() -> publisher.connections().isEmpty());

        Publication<Job> brief = publisher.publish("run.brief", Job.class);
        brief.submit(Job.of(1));
        brief.end();
        assertThatThrownBy(() -> brief.awaitHandled(1, Duration.ZERO)).isInstanceOf(DeadlineException.class);
        CompletableFuture<Void> closed = CompletableFuture.runAsync(brief::close, Taker::onNewThread);
        patiently().during(MOMENT).until(() -> !closed.isDone());
        relay.resume();

        assertThat(closed).succeedsWithin(PATIENCE);
        subscription.awaitEnd(1, PATIENCE);
        assertThat(streams).containsExactly("run.brief");
    }

    @Test
    default void thousandsOfStreamsResumeAfterABreakWithNoReport(Rig rig) {
        int count = 6000;
        ConnectionManager publisher = rig.manager("redial-timeout=1h");
        Relay relay = rig.relay(rig.listen(publisher));
        Set<Long> arrived = ConcurrentHashMap.newKeySet();
        var gaps = new AtomicLong();
        Subscription<Job> subscription = rig.manager(AT_LEAST_ONCE + ", redial-timeout=1h")
                .subscribe("run.*", Job.class)
                .from(relay.contact())
                .onEvent((job, info) -> {
                    arrived.add(job.number());
                    gaps.addAndGet(info.missed() + (info.restarted() ? 1 : 0));
                });
        List<Publication<Job>> streams = IntStream.range(0, count)
                .mapToObj(index -> publisher.publish("run." + index, Job.class))
                .toList();
        var numbers = new AtomicLong();
        streams.forEach(stream -> stream.submit(Job.of(numbers.incrementAndGet())));
        patiently().until(() -> arrived.size() == count);
        rig.onlyConnection(publisher);

        relay.suspend();
        streams.forEach(stream -> stream.submit(Job.of(numbers.incrementAndGet())));
        relay.resume();
        streams.forEach(Publication::end);

        subscription.awaitEnd(count, PATIENCE);
        streams.forEach(stream -> stream.awaitHandled(2, PATIENCE));
        publisher.close();
        subscription.awaitEnd(PATIENCE);
        assertThat(arrived.size()).isEqualTo(2 * count);
        assertThat(gaps).hasValue(0);
    }
}
