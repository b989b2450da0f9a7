package io.tidegate.fabric.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tidegate.attr.AttrList;
import io.tidegate.fabric.fakes.Bodies;
import io.tidegate.fabric.fakes.FakeOffer;
import io.tidegate.fabric.fakes.FakePair;
import io.tidegate.fabric.protocol.Request.Span;
import io.tidegate.fabric.provider.Guard;
import io.tidegate.fabric.provider.Read;
import io.tidegate.spi.Frames;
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

class ProtocolTest {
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
        List<FakeOffer> offers = new ArrayList<>();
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
        FakeOffer offer = pair.offer(Bodies.random(3 * ManualLane.CHUNK, 3 * ManualLane.CHUNK));
        pair.runUntil(() -> in.posted.size() == 3);
        List<Read> reads = List.of(in.posted.remove(), in.posted.remove(), in.posted.remove());
        List.of(2, 0, 1).forEach(index -> in.complete(reads.get(index)));
        in.completesReads = true;
        pair.runUntil(() -> offer.outcome != null);
        assertThat(offer.outcome).isEqualTo("copied");
        assertThat(Bodies.contents(pair.lastPull().target)).isEqualTo(Bodies.contents(offer.body()));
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
    void aCancelledOfferIsHeldUntilItsLastReadHasLandedAndThenFails() throws Exception {
        in.completesReads = false;
        FakeOffer offer = pair.offer(Bodies.random(10, 10));
        pair.runUntil(() -> in.posted.size() == 1);
        pair.sender.link.cancel(offer);
        in.drain();
        assertThat(offer.outcome).isNull();
        assertThat(out.registrations).isPositive();
        in.completesReads = true;
        pair.runUntil(() -> offer.outcome != null);
        assertThat(offer.outcome).contains("withdrew").isEqualTo(pair.lastPull().outcome);
    }

    @Test
    void abandonedOffersLeaveNothingRegistered() throws Exception {
        pair.receiver.allowChunks(0);
        List<FakeOffer> offers = new ArrayList<>();
        for (int i = 0; i < 2000; i++) {
            offers.add(pair.offer(Bodies.random(1, 1)));
            pair.sender.link.cancel(offers.get(i));
        }
        pair.runUntil(() -> offers.stream().allMatch(offer -> offer.outcome != null));
        assertThat(offers).allMatch(offer -> offer.outcome.contains("withdrew"));
        assertThat(out.registrations).isZero();
    }

    @Test
    void aCancelThatCrossesItsResponseIsHarmless() throws Exception {
        pair.sender.send(Cancel.TYPE, Frames.CRITICAL, new Cancel(1L << 32).encode());
        pair.transfer(Bodies.random(10, 10));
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
    void aFailedReadReachesBothEndsAndSparesTheLink() throws Exception {
        in.completesReads = false;
        pair.receiver.allowChunks(1);
        FakeOffer offer = pair.offer(Bodies.random(5000, 5000));
        pair.runUntil(() -> in.posted.size() == 1);
        in.posted.remove().complete("the cable is out");
        pair.runUntil(() -> offer.outcome != null);
        assertThat(offer.outcome).isEqualTo("the cable is out").isEqualTo(pair.lastPull().outcome);
        in.completesReads = true;
        pair.receiver.allowChunks(Long.MAX_VALUE);
        pair.transfer(Bodies.random(10, 10));
    }

    @Test
    void theCoresAbortReachesTheSender() throws Exception {
        pair.receiver.allowChunks(0);
        FakeOffer offer = pair.offer(Bodies.random(10, 10));
        pair.runUntil(() -> !pair.receiver.announced.isEmpty());
        pair.lastPull().source.abort("unsubscribed");
        pair.runUntil(() -> offer.outcome != null);
        assertThat(offer.outcome).isEqualTo("unsubscribed").isEqualTo(pair.lastPull().outcome);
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

    @ParameterizedTest
    @MethodSource
    void aMalformedFrameEndsTheConnection(int type, ByteBuffer payload, String reason) {
        pair.sender.send(type, Frames.CRITICAL, payload);
        pair.runUntil(() -> !pair.receiver.failures.isEmpty());
        assertThat(pair.receiver.failures).singleElement().asString().contains(reason);
        assertThat(pair.receiver.announced).isEmpty();
    }

    static Stream<Arguments> aMalformedFrameEndsTheConnection() {
        return Stream.of(
                Arguments.of(Request.TYPE, ByteBuffer.allocate(47), "only 47 bytes"),
                Arguments.of(Request.TYPE, request(0, 1), "claims 0 bytes"),
                Arguments.of(Request.TYPE, request(5, 4), "segments hold 4"),
                Arguments.of(Request.TYPE, request(5, 5).putInt(40, 0), "segments hold 0"),
                Arguments.of(Request.TYPE, request(5, -5), "segment of -5"),
                Arguments.of(Request.TYPE, request(5, 5).putInt(40, 2), "2 segments"),
                Arguments.of(Request.TYPE, request(5, 5).putInt(44, -1), "head of -1"),
                Arguments.of(Response.TYPE, new Response(7, null).encode(), "not open"),
                Arguments.of(Response.TYPE, ByteBuffer.allocate(7), "only 7 bytes"),
                Arguments.of(Cancel.TYPE, ByteBuffer.allocate(0), "only 0 bytes"),
                Arguments.of(150, ByteBuffer.allocate(0), "unknown type 150"));
    }

    private static ByteBuffer request(long length, int spanLength) {
        return new Request(1, length, Guard.NONE, List.of(new Span(0, 0, spanLength)), ByteBuffer.allocate(0)).encode();
    }
}
