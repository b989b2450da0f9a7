package io.tidegate.flink;

import static io.tidegate.flink.Publishers.PATIENCE;
import static io.tidegate.flink.Publishers.patiently;
import static io.tidegate.flink.Publishers.ticks;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Subscription;
import io.tidegate.attr.AttrList;
import io.tidegate.flink.Publishers.Run;
import io.tidegate.flink.Publishers.Tick;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
class KilledTaskManagerTest {
    private static final int KEYS = 8;
    private static final int THIRD = 4_000;

    @RegisterExtension
    final Publishers publishers = new Publishers();

    /** A key's running total, and the process that worked it out. */
    record Total(int key, long count, long sum, long process) {
        static Total of(Tick tick) {
            return new Total(
                    (int) (tick.n() % KEYS),
                    1,
                    tick.n(),
                    ProcessHandle.current().pid());
        }

        Total plus(Total other) {
            return new Total(
                    key,
                    count + other.count,
                    sum + other.sum,
                    ProcessHandle.current().pid());
        }
    }

    @Test
    @Timeout(300)
    void theResultIsExactAfterOneOfTwoTaskManagersIsKilled(@TempDir Path folder) throws Exception {
        List<Run<Tick>> runs =
                List.of(publishers.start("p", publishers.log("p")), publishers.start("q", publishers.log("q")));
        Map<Integer, Total> latest = new ConcurrentHashMap<>();
        Set<Long> processes = ConcurrentHashMap.newKeySet();
        ConnectionManager subscriber = publishers.manager();
        Contact results = subscriber.listen();
        Subscription<Total> totals = subscriber
                .subscribe("totals", Total.class, AttrList.parse("redial-timeout=5min"))
                .onEvent(total -> {
                    latest.put(total.key(), total);
                    processes.add(total.process());
                });
        Supplier<Long> counted =
                () -> latest.values().stream().mapToLong(Total::count).sum();

        try (var cluster = new ProcessCluster(folder)) {
            cluster.start(2);
            // The test takes the only checkpoint, so that it is known to lack events that the job has counted.
            StreamExecutionEnvironment env = cluster.environment(Configuration.fromMap(Map.of(
                    "parallelism.default", "2",
                    "pipeline.generic-types", "false",
                    "restart-strategy.type", "fixed-delay",
                    "restart-strategy.fixed-delay.attempts", "20",
                    "execution.checkpointing.dir",
                            folder.resolve("checkpoints").toUri().toString())));
            env.fromSource(
                            TidegateSource.builder(Publishers.STREAM, Tick.class)
                                    .from(publishers.folder())
                                    .bounded(2)
                                    .build(),
                            WatermarkStrategy.noWatermarks(),
                            "ticks")
                    .map(Total::of, TidegateTypes.of(Total.class))
                    .keyBy(Total::key, Types.INT)
                    .reduce(Total::plus)
                    .sinkTo(TidegateSink.builder("totals", Total.class)
                            .to(results)
                            .build());
            JobClient job = env.executeAsync();
            String checkpoints = "/jobs/" + job.getJobID() + "/checkpoints";

            runs.forEach(run -> run.submit(ticks(1, THIRD)));
            patiently().until(() -> counted.get() == 2 * THIRD);
            cluster.post(checkpoints);
            patiently().until(() -> cluster.get(checkpoints).contains("\"completed\":1"));
            runs.forEach(run -> run.submit(ticks(THIRD + 1, 2 * THIRD)));
            patiently().until(() -> counted.get() == 4 * THIRD);
            assertThat(processes)
                    .containsExactlyInAnyOrderElementsOf(
                            cluster.taskManagers.stream().map(Process::pid).toList());

            cluster.taskManagers.get(0).destroyForcibly().waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS);
            for (Run<Tick> run : runs) {
                run.submit(ticks(2 * THIRD + 1, 3 * THIRD));
                run.events().end();
            }
            job.getJobExecutionResult().get(2 * PATIENCE.toSeconds(), TimeUnit.SECONDS);
            totals.awaitEnd(2, PATIENCE);

            // Flink answers from a cache, for a few seconds.
            patiently().until(() -> !cluster.get(checkpoints).contains("\"restored\":0"));
            long survivor = cluster.taskManagers.get(1).pid();
            assertThat(latest.values())
                    .containsExactlyInAnyOrderElementsOf(IntStream.range(0, KEYS)
                            .mapToObj(key -> new Total(
                                    key,
                                    2 * 3 * THIRD / KEYS,
                                    2
                                            * LongStream.rangeClosed(1, 3 * THIRD)
                                                    .filter(n -> n % KEYS == key)
                                                    .sum(),
                                    survivor))
                            .toList());
        }
    }
}
