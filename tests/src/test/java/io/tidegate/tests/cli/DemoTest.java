package io.tidegate.tests.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tidegate.DynamicEvent;
import io.tidegate.tests.support.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class DemoTest extends CommandFixture {
    @Test
    void theDemoNeedsNoSetUpAndLeavesNothingBehind() throws IOException {
        Child demo = demo("");

        assertSucceeds(demo);
        assertThat(demo.out())
                .contains("transport  fabric/local", "ok      12 of 12 blocks")
                .containsPattern("ok      ([0-9,]+,000) of \\1 events")
                .contains(
                        12 * Integer.parseInt(demo.out().replaceAll("(?s).*a block of (\\d+) MiB.*", "$1")) + " MiB in")
                .containsPattern("ok      ([0-9,]+) of \\1 chunks started inside a window")
                .containsPattern("window +=")
                .containsPattern("P[12] step \\d +\\.+#");
        assertThat(folder.resolve("tmp")).isEmptyDirectory();
    }

    @Tag("long")
    @Test
    void theDemoHonoursAttributesAndKeepsATraceOnRequest() throws IOException {
        Child demo = demo("--json --trace t --attrs transport=socket");

        assertSucceeds(demo);
        DynamicEvent summary = DynamicEvent.fromJson(demo.out());
        assertThat(summary.get("ok")).isEqualTo(true);
        assertThat(summary.get("transport")).asString().startsWith("socket");
        assertThat(folder.resolve("t")).content().contains("\"type\":\"chunk\"");
    }

    @Test
    void aKilledProducerFailsTheDemo() throws IOException {
        Child demo = demo("");
        List<ProcessHandle> producers = producersOf(demo);

        producers.get(0).destroyForcibly();

        assertThat(demo.awaitExit()).as("%s", demo).isEqualTo(1);
        assertThat(demo.err()).contains(Long.toString(producers.get(0).pid())).doesNotContain("\tat ");
        assertThat(producers).noneMatch(ProcessHandle::isAlive);
        assertThat(folder.resolve("tmp")).isEmptyDirectory();
    }

    @Test
    void producersDieWithTheDemo() throws IOException {
        Child demo = demo("");
        List<ProcessHandle> producers = producersOf(demo);
        try {
            demo.kill();
            // A process that has exited has no command, even while nobody has reaped it.
            await().atMost(Child.PATIENCE)
                    .until(() ->
                            producers.stream().allMatch(p -> p.info().command().isEmpty()));
        } finally {
            producers.forEach(ProcessHandle::destroyForcibly);
        }
    }

    private Child demo(String options) throws IOException {
        Files.createDirectory(folder.resolve("tmp"));
        return shell("unset TIDEGATE_KEY; TIDEGATE_JAVA_OPTS='-Djava.io.tmpdir=tmp -Duser.home=tmp' exec tidegate demo "
                + options);
    }

    private static List<ProcessHandle> producersOf(Child demo) {
        demo.awaitOut("1. Streaming");
        List<ProcessHandle> producers =
                ProcessHandle.of(demo.pid()).orElseThrow().children().toList();
        assertThat(producers).hasSize(2);
        return producers;
    }
}
