package io.tidegate.tests.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tidegate.examples.telemetry.Alarm;
import io.tidegate.examples.telemetry.Dashboard;
import io.tidegate.examples.telemetry.Recorder;
import io.tidegate.examples.telemetry.Service;
import io.tidegate.examples.telemetry.UpgradedService;
import io.tidegate.tests.support.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TelemetryTest {
    private static final String LAUNCHER =
            Path.of(System.getProperty("tidegate.root"), "tidegate").toString();
    private static final String RECORDING = "run/readings.csv";
    private static final String TAIL = "tail.jsonl";
    private static final Pattern NUMBER = Pattern.compile("\\d[\\d,]*+");

    /** Over 200,000 lines. At 32 bytes an event or more, no queue of 4 MiB holds as many. */
    private static final long RECORDED_WHILE_SUSPENDED = 2_600_000;

    @TempDir
    Path folder;

    private final List<Child> children = new ArrayList<>();

    /** Under {@code mvn verify} the jar is already there; otherwise the launcher builds it. */
    @BeforeAll
    static void build() {
        try (Child first = Child.command(LAUNCHER, "--version").start()) {
            assertThat(first.awaitExit(Duration.ofSeconds(170))).as("%s", first).isZero();
        }
    }

    @AfterEach
    void stopChildren() {
        children.forEach(Child::close);
    }

    @Tag("long")
    @Test
    void eachSubscriberGetsWhatItAskedForThroughASuspensionAndARestart() throws IOException {
        Child recorder = start(Child.java(Recorder.class));
        Child service = start(Child.java(Service.class, "170", "1"));
        awaitGrowth(RECORDING, 1);
        Child dashboard = start(Child.java(Dashboard.class));
        Child alarm = start(Child.java(Alarm.class));
        Child tail = start(
                Child.command("sh", "-c", "exec \"$0\" sub readings --from run/service.contact > " + TAIL, LAUNCHER)
                        .env("JAVA_HOME", System.getProperty("java.home"))
                        .env("TIDEGATE_JAVA_OPTS", "-XX:TieredStopAtLevel=1"));
        dashboard.awaitOut("Reading[");
        alarm.awaitOut("Reading[");
        awaitGrowth(TAIL, 1);

        // The tail too, so that it has a gap to report.
        dashboard.signal("STOP");
        tail.signal("STOP");
        awaitGrowth(RECORDING, RECORDED_WHILE_SUSPENDED);
        dashboard.signal("CONT");
        tail.signal("CONT");
        dashboard.awaitOut(line -> line.startsWith("missed ") && number(line) > 150_000, Child.PATIENCE);
        tail.awaitErr("missed");

        service.kill();
        tail.awaitErr("dialling again");
        Child upgraded = start(Child.java(UpgradedService.class, "1", "4")).awaitSuccess();

        String restart = "the service restarted as " + upgraded.pid() + "@";
        assertThat(recorder.awaitSuccess().out().lines())
                .singleElement()
                .asString()
                .startsWith(restart);
        assertRecordingIsWhole();

        assertThat(dashboard.awaitSuccess().out()).containsOnlyOnce(restart).endsWith(spike(100_000));
        assertEveryGapIsCounted(dashboard);

        assertThat(alarm.awaitSuccess().out())
                .containsOnlyOnce(restart)
                .endsWith(spike(25_000) + spike(50_000) + spike(75_000) + spike(100_000));
        assertThat(alarm.out().lines()).allMatch(line -> line.startsWith(restart) || line.endsWith("celsius=95.0]"));
        assertThat(account(upgraded, alarm)).endsWith("100000 submitted, 99996 filtered, 0 dropped");
        assertThat(account(upgraded, recorder)).endsWith("100000 submitted, 0 filtered, 0 dropped");

        assertThat(tail.awaitExit()).as("%s", tail).isEqualTo(1);
        assertThat(tail.err()).contains(service.pid() + "@", "has restarted as " + upgraded.pid() + "@");
        assertTailReportedAllItMissed(tail);
    }

    /** Each run of the service counts from 1, and the second is there to its end. */
    private void assertRecordingIsWhole() throws IOException {
        List<String> lines = Files.readAllLines(folder.resolve(RECORDING));
        int firstRun = lines.size() - 100_000;
        assertThat(firstRun).isGreaterThan(200_000);
        for (int i = 0; i < lines.size(); i++) {
            int number = i < firstRun ? i + 1 : i + 1 - firstRun;
            double celsius = number % 25_000 == 0 ? 95 : 20 + (number % 7);
            assertThat(lines.get(i)).isEqualTo(number + "," + celsius);
        }
    }

    private static void assertEveryGapIsCounted(Child dashboard) {
        List<String> lines = dashboard
                .out()
                .lines()
                .dropWhile(line -> line.startsWith("missed "))
                .toList();
        long next = number(lines.get(0));
        assertThat(next).as("the first reading of a late joiner").isGreaterThan(1);
        for (String line : lines) {
            if (line.startsWith("the service restarted")) {
                next = 1;
            } else if (line.startsWith("missed ")) {
                next += number(line);
            } else {
                assertThat(number(line)).as("%s", dashboard).isEqualTo(next++);
            }
        }
    }

    private void assertTailReportedAllItMissed(Child tail) throws IOException {
        List<String> lines = Files.readAllLines(folder.resolve(TAIL));
        assertThat(lines.get(lines.size() - 1)).isEqualTo("{\"number\":100000,\"site\":\"roof\",\"celsius\":95.0}");
        List<String> narrow =
                lines.stream().takeWhile(line -> !line.contains("site")).toList();
        long offered = number(narrow.get(narrow.size() - 1)) - number(narrow.get(0)) + 1 + 100_000;
        long reported = tail.err()
                .lines()
                .filter(line -> line.startsWith("tidegate: missed "))
                .mapToLong(TelemetryTest::number)
                .sum();
        assertThat(reported).as("%s", tail).isEqualTo(offered - lines.size());
    }

    private Child start(Child.Builder builder) {
        Child child = builder.in(folder).start();
        children.add(child);
        return child;
    }

    private void awaitGrowth(String file, long bytes) {
        long wanted = folder.resolve(file).toFile().length() + bytes;
        await().atMost(Child.PATIENCE)
                .untilAsserted(() -> assertThat(folder.resolve(file).toFile().length())
                        .as("the size of %s, with %s", file, children)
                        .isGreaterThanOrEqualTo(wanted));
    }

    private static String account(Child service, Child subscriber) {
        return service.out()
                .lines()
                .filter(line -> line.startsWith(subscriber.pid() + "@"))
                .findFirst()
                .orElseThrow(() -> service.failure("has no account of process " + subscriber.pid()));
    }

    private static String spike(long number) {
        return "Reading[number=" + number + ", celsius=95.0]\n";
    }

    /** Returns the first number in a line. */
    private static long number(String line) {
        return Long.parseLong(
                NUMBER.matcher(line).results().findFirst().orElseThrow().group().replace(",", ""));
    }
}
