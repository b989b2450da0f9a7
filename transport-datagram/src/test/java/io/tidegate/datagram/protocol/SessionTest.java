package io.tidegate.datagram.protocol;

import static io.tidegate.datagram.protocol.Network.MS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.BYTE_ARRAY;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SessionTest {
    private final Network network = new Network(1);
    private final Network.Way out = network.new Way();
    private final Network.Way back = network.new Way();

    static LongStream seeds() {
        return LongStream.range(0, 40);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void bothStreamsArriveWholeThroughLossReorderingAndRepeats(long seed) {
        var rough = new Network(seed);
        List<Network.Way> ways = List.of(rough.new Way(), rough.new Way());
        for (Network.Way way : ways) {
            way.delay = rough.random.nextLong(30 * MS);
            way.jitter = rough.random.nextLong(10 * MS);
            way.loss = 0.02 + rough.random.nextDouble(0.3);
            way.repeats = rough.random.nextDouble(0.2);
        }
        Network.End end = rough.connect(ways.get(0), ways.get(1));

        for (int burst = 0; burst < 4; burst++) {
            end.goal += rough.random.nextInt(400_000);
            end.peer.goal += rough.random.nextInt(100_000);
            rough.runUntil(() -> end.isDelivered() && end.peer.isDelivered(), 600_000 * MS);
        }

        assertThat(ways.get(0).dropped).isPositive();
        assertThat(end.peer.read).isEqualTo(end.goal);
        assertThat(end.read).isEqualTo(end.peer.goal);
    }

    @Test
    void theMemoryOfABurstIsKeptWhileItIsUsedAndThenGivenBack() {
        out.loss = 0.05;
        Network.End end = deliver(4 << 20);
        List<Session> both = List.of(end.session, end.peer.session);

        both.forEach(Session::shrinkIfIdle);
        assertThat(end.session).extracting("outgoing.ring.bytes", BYTE_ARRAY).hasSizeGreaterThan(4096);
        assertThat(end.peer.session)
                .extracting("incoming.ring.bytes", BYTE_ARRAY)
                .hasSizeGreaterThan(4096);

        both.forEach(Session::shrinkIfIdle);
        assertThat(end.session).extracting("outgoing.ring.bytes", BYTE_ARRAY).hasSize(4096);
        assertThat(end.peer.session)
                .extracting("incoming.ring.bytes", BYTE_ARRAY)
                .hasSize(4096);
    }

    @Test
    void shrinkingAtAnyMomentLosesNothing() {
        out.loss = back.loss = 0.1;
        out.jitter = MS;
        Network.End end = network.connect(out, back);

        for (int burst = 0; burst < 20; burst++) {
            end.goal += 100_000;
            network.runUntil(
                    () -> {
                        end.session.shrinkIfIdle();
                        end.peer.session.shrinkIfIdle();
                        return end.isDelivered();
                    },
                    600_000 * MS);
        }

        assertThat(end.peer.read).isEqualTo(2_000_000);
    }

    @Test
    void onlyWhatWasLostIsSentAgain() {
        out.loss = 0.05;
        Network.End end = deliver(4 << 20);

        assertThat(out.bytes).isBetween(end.goal, (long) (1.1 * end.goal));
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 10, 100})
    void aLostLastPacketIsRepairedWithinAFewRoundTrips(long millis) {
        out.delay = back.delay = millis * MS;
        Network.End end = deliver(200_000);

        out.loss = 1;
        end.goal += 100;
        end.transmit();
        out.loss = 0;
        long lostAt = network.now;
        network.runUntil(() -> end.peer.read == end.goal, 10_000 * MS);

        assertThat(network.now - lostAt).isBetween(2 * millis * MS, (10 * millis + 4) * MS);
    }

    @Test
    void aSilentPeerIsAskedEverMoreSeldomAndNothingIsLost() {
        Network.End end = deliver(100_000);
        long before = out.packets;

        out.loss = 1;
        end.goal += 100;
        network.runFor(20_000 * MS);
        assertThat(out.packets - before).isBetween(20L, 40L);

        out.loss = 0;
        network.runUntil(end::isDelivered, 1_100 * MS);
    }

    @Test
    void aPathThatCarriesOnlySmallPacketsShowsNoProgress() {
        Network.End end = deliver(100_000);
        out.largest = 1000;
        end.goal += 100_000;
        network.runFor(100 * MS);
        long progress = end.session.progress();

        network.runFor(100 * MS);

        assertThat(end.session.awaitsAnswer()).isTrue();
        assertThat(end.session.progress()).isEqualTo(progress);
    }

    @Test
    void anIdleSessionSendsNothingAndSetsNoTimer() {
        Network.End end = deliver(100_000);
        network.runFor(10 * MS);

        assertThat(List.of(end.session.dueAt(), end.peer.session.dueAt())).containsOnly(Long.MAX_VALUE);
    }

    @Test
    void itFillsANarrowLinkAndOverrunsItLittle() {
        narrow();
        Network.End end = deliver(24 << 20);

        assertThat(end.goal / (double) network.now).isGreaterThan(0.85 * out.bytesPerNano);
        assertThat(out.dropped).isBetween(1L, out.packets / 30);
    }

    @Test
    void twoFlowsShareANarrowLink() {
        narrow();
        Network.End first = deliver(4 << 20);
        Network.End second = network.connect(out, back);
        first.goal = second.goal = Long.MAX_VALUE;
        network.runFor(2000 * MS);
        long firstHad = first.peer.read;
        long secondHad = second.peer.read;

        network.runFor(3000 * MS);

        assertThat((first.peer.read - firstHad) / (double) (second.peer.read - secondHad))
                .isBetween(0.5, 2.0);
    }

    @Test
    void packetsThatOnlyOvertakeEachOtherAreSoonNotTakenForLost() {
        out.delay = back.delay = 5 * MS;
        out.jitter = 3 * MS;
        Network.End end = deliver(8 << 20);

        assertThat(out.bytes).isLessThan((long) (1.1 * end.goal));
    }

    @Test
    void anAcknowledgementOfWhatWasNeverSentIsRefused() {
        ByteBuffer body = ByteBuffer.allocate(64).order(ByteOrder.LITTLE_ENDIAN);
        Parts.putAck(body, new Parts.Acknowledgement(0, 1, 0, 0, 5));

        assertThatThrownBy(() -> network.connect(out, back).session.receive(0, body.flip(), 0))
                .hasMessageContaining("an acknowledgement of 5 bytes, of 0");
    }

    /** 100 Mbit/s, with a queue of one round trip. */
    private void narrow() {
        out.bytesPerNano = 0.0125;
        out.delay = back.delay = 5 * MS;
        out.queue = 10 * MS;
    }

    private Network.End deliver(long bytes) {
        Network.End end = network.connect(out, back);
        end.goal = bytes;
        network.runUntil(end::isDelivered, 60_000 * MS);
        return end;
    }
}
