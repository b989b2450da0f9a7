package io.tidegate.tests.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.tests.support.Relay;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a filter saves, counted on the wire. Only the socket transport's events pass through a relay. */
class WireBytesTest {
    @RegisterExtension
    final Rig rig = new Rig(Route.SOCKET_TCP);

    @ParameterizedTest
    @CsvSource({"SMALL, 20000", "BLOCK, 1000"})
    void aFilterThatPassesOnePercentCutsTheBytesToAboutOnePercent(Cargo cargo, int events) {
        long all = bytesOnTheWire(cargo, events, "number > 0", events);
        long few = bytesOnTheWire(cargo, events, "number % 100 == 0", events / 100);

        assertThat(all).isGreaterThan((long) events * (cargo == Cargo.SMALL ? Cargo.SMALL_BYTES : Cargo.LARGE_BYTES));
        // Events that come singly are acknowledged singly, which adds a little to each.
        assertThat(100.0 * few / all).as("%d bytes of %d, in percent", few, all).isBetween(0.8, 1.5);
    }

    private long bytesOnTheWire(Cargo cargo, int events, String where, int passing) {
        var recorder = new Recorder();
        var source = new Source(Source.manager(rig, ""), cargo);
        Relay relay = Relayed.open(
                        rig,
                        Dialler.SUBSCRIBER,
                        source,
                        "",
                        it -> it.where(where).onEvent(recorder))
                .relay();
        long opening = relay.bytes();
        source.submit(events);
        source.awaitHandled();
        assertThat(recorder.events()).hasSize(passing);
        return relay.bytes() - opening;
    }
}
