package io.tidegate.tests.streams;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ConnectionManager;
import io.tidegate.DeadlineException;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a program is told about the usual first mistakes, and is not told when it makes none. */
class FirstStepsTest {
    @RegisterExtension
    final Rig rig = new Rig(Route.FABRIC_LOCAL);

    private final PrintStream err = System.err;
    private final ByteArrayOutputStream log = new ByteArrayOutputStream();

    record Tick(long n) {}

    @BeforeEach
    void capture() {
        System.setErr(new PrintStream(log, true, UTF_8));
    }

    @AfterEach
    void restore() {
        System.setErr(err);
    }

    @Test
    void aRunThatDeliversEverythingLogsItsTransportAndNoWarning() {
        Rig.Pair pair = rig.pair();
        var slow = pair.receiver().subscribe("first-ticks", Tick.class).open();
        var ticks = pair.publish("first-ticks", Tick.class);
        ticks.submit(new Tick(1));
        ticks.end();

        pair.sender().close();

        assertThat(slow.next(PATIENCE)).isEqualTo(new Tick(1));
        assertThat(slow.next(PATIENCE)).isNull();
        assertThat(log.toString(UTF_8))
                .containsPattern("INFO.*connected over fabric/local")
                .doesNotContain("first-ticks");
    }

    @Test
    void aPublisherThatWaitsInVainNamesTheStreamThatWasAskedFor() {
        ConnectionManager publisher = rig.manager("");
        var ticks = publisher.publish("ticks", Tick.class);
        rig.manager("")
                .subscribe("tick", Tick.class)
                .from(rig.listen(publisher))
                .open();

        // The hint is left out whenever the loop is slow to give it.
        Rig.patiently()
                .untilAsserted(() -> assertThatThrownBy(() -> ticks.awaitSubscribers(1, Duration.ZERO))
                        .isInstanceOf(DeadlineException.class)
                        .hasMessageEndingWith("is waiting for 'tick'"));
    }

    @Test
    void aLoopThatIsHeldDoesNotProlongThatWait() throws Exception {
        Rig.Pair pair = rig.pair("peer-timeout=forever", "peer-timeout=forever");
        var held = new CompletableFuture<Void>();
        var release = new CompletableFuture<Void>();
        var unwanted = pair.receiver().publish("unwanted", Tick.class);
        pair.receiver().subscribe("ticks", Tick.class).inline(tick -> {
            held.complete(null);
            release.get(3 * PATIENCE.toSeconds(), TimeUnit.SECONDS);
        });
        pair.publish("ticks", Tick.class).submit(new Tick(1));
        held.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);

        var wait = CompletableFuture.runAsync(() -> unwanted.awaitSubscribers(1, Duration.ZERO));

        try {
            assertThatThrownBy(() -> wait.get(PATIENCE.toSeconds(), TimeUnit.SECONDS))
                    .hasCauseInstanceOf(DeadlineException.class);
        } finally {
            release.complete(null);
        }
    }

    @Test
    void aProviderInPlaceOfATransportIsCorrected() {
        assertThatThrownBy(() -> rig.manager(AttrList.parse("transport=local")).listen())
                .hasMessageContaining("did you mean 'fabric.provider=local'?");
    }

    @Test
    void aListenerThatRequiresAnAbsentProviderSaysSoAtOnce() {
        rig.manager("fabric.provider=nonesuch").listen();

        assertThat(log.toString(UTF_8)).contains("fabric.provider=nonesuch is required but unavailable");
    }
}
