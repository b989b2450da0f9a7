package io.tidegate.tests.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tidegate.ConnectionManager;
import io.tidegate.DynamicEvent;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Child;
import java.io.IOException;
import java.time.Instant;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InfoTest extends CommandFixture {
    record Reading(String sensor, double value) {}

    @Test
    void theTransportsOfThisHostAreListed() {
        assertThat(tidegate("info").awaitSuccess().out())
                .containsPattern("fabric/local +available")
                .containsPattern("socket\\S* +available");
        assertThat(tidegate("info --json").awaitSuccess().out())
                .startsWith("{\"transports\":[{\"name\":\"fabric/local\",\"reason\":null}");
    }

    @Test
    void aConnectionIsShownWithTheCandidatesThatLost() {
        Child pub = tidegate("pub s --contact-file c");
        assertThat(tidegate("info c").awaitSuccess().out())
                .contains(pub.pid() + "@")
                .containsPattern("Transport: +fabric/local")
                .containsPattern("(?s)Not chosen:.*socket");
    }

    @Test
    void aPeersStreamsAreListedWithTheirFormats() {
        try (var manager = ConnectionManager.open()) {
            manager.listen(AttrList.empty().with("contact-file", folder.resolve("c")));
            assertThat(tidegate("info c").awaitSuccess().out()).containsPattern("Streams: +none");

            manager.publish("log", DynamicEvent.class);
            manager.publish("readings", Reading.class);
            assertThat(tidegate("info c").awaitSuccess().out())
                    .endsWith("Streams:\n  log       no event yet\n  readings  {sensor: string, value: double}\n");
            assertThat(tidegate("info c --json").awaitSuccess().out())
                    .endsWith("\"streams\":[{\"name\":\"log\",\"format\":null},"
                            + "{\"name\":\"readings\",\"format\":\"{sensor: string, value: double}\"}]}\n");
        }
    }

    @Test
    void attributesOnTheCommandLineOverrideTheConfigFileInOrder() throws IOException {
        write("config.json", "\uFEFF{\r\n  \"transport\": \"socket\"\r\n}\r\n");
        tidegate("pub s --contact-file c");

        assertThat(transport("--config config.json")).startsWith("socket");
        assertThat(transport("--attrs transport=socket --attrs transport=fabric --config config.json"))
                .isEqualTo("fabric/local");
    }

    @ParameterizedTest
    @ValueSource(strings = {"demo", "pub", "sub", "info"})
    void helpShowsAnExample(String command) {
        assertThat(tidegate(command + " --help").awaitSuccess().out())
                .containsPattern("Examples:\n  tidegate " + command);
    }

    @Test
    void classesComeFromTheLaunchersArchive() {
        shell("TIDEGATE_JAVA_OPTS=-Xlog:class+load:file=classes tidegate info").awaitSuccess();
        assertThat(folder.resolve("classes"))
                .content()
                .contains("io.tidegate.ConnectionManager source: shared objects file");
    }

    @Test
    void nativeCodeLoadsWithNoWarningOnTheBuildsJdk() {
        assertLoadsQuietly(System.getProperty("java.home"));
    }

    @Test
    void nativeCodeLoadsWithNoWarningOnJdk25() {
        assertLoadsQuietly(jdk25());
    }

    @Tag("long")
    @Test
    void theDemoRunsWithNoWarningOnTheBuildsJdk() {
        assertDemoIsQuiet(System.getProperty("java.home"));
    }

    @Tag("long")
    @Test
    void theDemoRunsWithNoWarningOnJdk25() {
        assertDemoIsQuiet(jdk25());
    }

    private static String jdk25() {
        String home = System.getenv("TIDEGATE_TEST_JDK25");
        assumeTrue(home != null && !home.isEmpty(), "TIDEGATE_TEST_JDK25 does not name the home of a JDK 25");
        return home;
    }

    private void assertLoadsQuietly(String javaHome) {
        String launch = "JAVA_HOME='" + javaHome + "' TIDEGATE_JAVA_OPTS=-Xlog:library:file=libraries tidegate ";
        Child info = shell(launch + "info").awaitSuccess();
        assertThat(info.err()).isEmpty();
        assertThat(folder.resolve("libraries")).content().containsPattern("Loaded library .*jffi");
    }

    private void assertDemoIsQuiet(String javaHome) {
        String launch = "JAVA_HOME='" + javaHome + "' TIDEGATE_JAVA_OPTS= tidegate ";
        // One long window: on a busy machine the usual ones really are too narrow, and the demo would say so.
        Child demo = shell(launch + "demo --attrs pull.period=1h,pull.windows=0s..30m,pull.base=" + Instant.now())
                .awaitSuccess();
        assertThat(demo.err()).isEmpty();
        assertThat(demo.out()).contains("fabric/local");
    }

    private String transport(String options) {
        String json = tidegate("info c --json " + options).awaitSuccess().out();
        return (String) DynamicEvent.fromJson(json).get("transport");
    }
}
