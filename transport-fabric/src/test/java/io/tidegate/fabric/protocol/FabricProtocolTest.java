package io.tidegate.fabric.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tidegate.attr.AttrList;
import io.tidegate.fabric.fakes.Bodies;
import io.tidegate.fabric.fakes.FakeEnd.Announced;
import io.tidegate.fabric.fakes.FakePair;
import io.tidegate.fabric.protocol.BodyLocator.Span;
import io.tidegate.fabric.provider.Guard;
import io.tidegate.fabric.provider.Read;
import io.tidegate.spi.Frames;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class FabricProtocolTest {
    private final ManualLane out = new ManualLane();
    private final ManualLane in = new ManualLane();
    private FakePair pair;

    @BeforeEach
    void connect() throws Exception {
        out.peer = in;
        in.peer = out;
        pair = new FakePair(AttrList.empty(), AttrList.empty(), end -> end.dialler() ? out : in);
    }

    @AfterEach
    void closeAndFindNothingRegistered() {
        pair.close();
        assertThat(out.registrations).isZero();
    }

    @Test
    void bodiesArriveHoweverTheyAreCut() throws Exception {
        pair.transfer(Bodies.random(1, 1));
        pair.transfer(Bodies.random(Frames.SEGMENT_LIMIT * 7, 7));
        pair.transfer(Bodies.random(1_500_000, 333_333));
        assertThat(out.registrations).isZero();
    }

    @Test
    void moreRequestsThanTheDisruptorHoldsAllFinish() throws Exception {
        pair.receiver.allowChunks(0);
        List<Announced> offers = new ArrayList<>();
        for (int i = 0; i < 1500; i++) {
            offers.add(pair.offer(Bodies.random(10, 10)));
        }
        pair.runUntil(() -> pair.receiver.announced.size() == offers.size());
        pair.receiver.allowChunks(Long.MAX_VALUE);
        await().atMost(Duration.ofMinutes(1)).until(() -> pair.lastPull().handedOut > 0 && in.posted.isEmpty());
        pair.runUntil(() -> offers.stream().allMatch(offer -> offer.outcome != null));
        assertThat(offers).allMatch(offer -> offer.outcome.equals("copied"));
    }

    @Test
    void readsMayEndInAnyOrder() throws Exception {
        in.completesReads = false;
        Announced offer = pair.offer(Bodies.random(3 * ManualLane.CHUNK, 3 * ManualLane.CHUNK));
        pair.runUntil(() -> in.posted.size() == 3);
        List<Read> reads = List.of(in.posted.remove(), in.posted.remove(), in.posted.remove());
        List.of(2, 0, 1).forEach(index -> in.complete(reads.get(index)));
        in.completesReads = true;
        pair.runUntil(() -> offer.outcome != null);
        assertThat(offer.outcome).isEqualTo("copied");
        assertThat(Bodies.contents(pair.lastPull().target)).isEqualTo(Bodies.contents(offer.body));
    }

    @Test
    void aShutWindowLeavesThePullThreadParked() throws Exception {
        pair.receiver.allowChunks(0);
        pair.offer(Bodies.random(10, 10));
        pair.runUntil(() -> pair.receiver.asked.get() > 0);
        await().atMost(Duration.ofMinutes(1))
                .during(Duration.ofMillis(200))
                .until(() -> pair.receiver.asked.get() <= 2);
        assertThat(in.posted).isEmpty();
    }

    @Test
    void aSenderThatLeftBeforeTheLastChunkFailsThePullThoughNoKeyIsChecked() throws Exception {
        pair.receiver.allowChunks(0);
        pair.offer(Bodies.random(10, 10));
        pair.runUntil(() -> !pair.receiver.announced.isEmpty());
        FakePair.closeLink(pair.sender);
        pair.receiver.allowChunks(1);
        pair.runUntil(() -> pair.lastPull().outcome != null);
        assertThat(pair.lastPull().outcome).contains("went away");
        assertThat(pair.receiver.failures).singleElement().asString().contains("went away");
    }

    @Test
    void aFailedReadFailsItsPullAndSparesTheLink() throws Exception {
        in.completesReads = false;
        pair.receiver.allowChunks(1);
        Announced offer = pair.offer(Bodies.random(5000, 5000));
        pair.runUntil(() -> in.posted.size() == 1);
        in.posted.remove().complete("the cable is out");
        pair.runUntil(() -> offer.outcome != null);
        assertThat(offer.outcome).isEqualTo("the cable is out");
        in.completesReads = true;
        pair.receiver.allowChunks(Long.MAX_VALUE);
        pair.transfer(Bodies.random(10, 10));
    }

    @Test
    void closingGivesUpReadsThatADeadPeerNeverCompletes() throws Exception {
        in.completesReads = false;
        pair.receiver.allowChunks(2);
        pair.offer(Bodies.random(2000, 2000));
        pair.runUntil(() -> in.posted.size() == 2);
        FakePair.closeLink(pair.receiver);
        await().atMost(Duration.ofMinutes(1)).until(() -> pair.receiver.chunksInFlight.get() == 0);
        in.posted.forEach(in::complete);
        assertThat(pair.lastPull().outcome).isNull();
    }

    @Test
    void anUnknownFrameThatIsNotCriticalIsSkipped() throws Exception {
        pair.sender.send(150, 0, ByteBuffer.allocate(5));
        pair.transfer(Bodies.random(10, 10));
    }

    @Test
    void anUnknownCriticalFrameEndsTheConnection() {
        pair.sender.send(150, Frames.CRITICAL, ByteBuffer.allocate(0));
        pair.runUntil(() -> !pair.receiver.failures.isEmpty());
        assertThat(pair.receiver.failures).singleElement().asString().contains("unknown type 150");
    }

    @ParameterizedTest
    @MethodSource
    void aMalformedLocatorIsRefused(ByteBuffer locator, String reason) {
        assertThatThrownBy(() -> pair.receiver.link.source(1, 5, locator))
                .isInstanceOf(IOException.class)
                .hasMessageContaining(reason);
    }

    static Stream<Arguments> aMalformedLocatorIsRefused() {
        return Stream.of(
                Arguments.of(ByteBuffer.allocate(0), "locator of 0 bytes"),
                Arguments.of(ByteBuffer.allocate(24), "locator of 24 bytes"),
                Arguments.of(ByteBuffer.allocate(45), "locator of 45 bytes"),
                Arguments.of(ByteBuffer.allocate(24 + 513 * 20), "locator of 10284 bytes"),
                Arguments.of(locator(4), "segments hold 4"),
                Arguments.of(locator(-5), "segment of -5"));
    }

    private static ByteBuffer locator(int spanLength) {
        return new BodyLocator(Guard.NONE, List.of(new Span(0, 0, spanLength))).encode();
    }
}
