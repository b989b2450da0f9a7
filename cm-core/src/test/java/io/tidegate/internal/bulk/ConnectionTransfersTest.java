package io.tidegate.internal.bulk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.IncomingBody;
import io.tidegate.internal.wire.IncomingBody.Outcome;
import io.tidegate.internal.wire.OutgoingBody;
import io.tidegate.internal.wire.ProtocolException;
import io.tidegate.internal.wire.PullQueue;
import io.tidegate.spi.Body;
import io.tidegate.spi.PullChunk;
import io.tidegate.spi.Segment;
import io.tidegate.spi.Slab;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionTransfersTest {
    private final TransferEnd sender = new TransferEnd();
    private final TransferEnd receiver = new TransferEnd();
    private final AtomicLong held = new AtomicLong();
    private final PullQueue queue = receiver.transfers.newPullQueue("s", held, false);

    /** For each finished offer, whether its memory may be reused. */
    private final List<Boolean> finished = new ArrayList<>();

    private final List<Outcome> ended = new ArrayList<>();

    @Test
    void aBodyArrivesInItsPartsAndOnlyThenFreesTheSender() {
        offer(150);
        IncomingBody body = want(20, 130);
        receiver.settle();
        PullChunk first = receiver.nextChunk();
        PullChunk second = receiver.nextChunk();
        assertThat(first.target(0, Long.MAX_VALUE).length()).isEqualTo(20);
        assertThat(first.target(20, Long.MAX_VALUE).length()).isEqualTo(80);
        second.target(0, 1).view().put((byte) 7);

        assertThat(second.done(null)).isFalse();
        assertThat(first.done(null)).isTrue();
        assertThat(body.take()).isNull();
        assertThat(receiver.sentTypes()).isEmpty();
        first.finishPull(null);
        sender.hear(receiver);

        assertThat(receiver.heads).containsExactly(ByteBuffer.wrap(new byte[] {1, 2, 3}));
        assertThat(ended).containsExactly(Outcome.ARRIVED);
        assertThat(finished).containsExactly(true);
        assertThat(sender.calls).containsExactly("release");
        assertThat(sender.transfers.hasOffers()).isFalse();
        List<PooledBlock> blocks = body.take();
        assertThat(blocks.get(1).getByte(80)).isEqualTo((byte) 7);
        assertThat(body.take()).isNull();
        assertThat(held).hasValue(150);
        blocks.forEach(PooledBlock::close);
        body.release();
        assertNoMemoryIsHeld();
    }

    @Test
    void aBodyWaitsForMemoryUntilTheOneBeforeIsReleased() {
        offer(600);
        IncomingBody first = want(600);
        offer(600);
        want(600);
        pullAll();
        assertThat(ended).hasSize(1);

        first.take().forEach(PooledBlock::close);
        first.release();
        pullAll();

        assertThat(ended).containsExactly(Outcome.ARRIVED, Outcome.ARRIVED);
    }

    @Test
    void aWithdrawnBodyThatWaitsForMemoryEndsAtOnce() {
        offer(600);
        want(600);
        OutgoingBody second = offer(600);
        want(600);

        second.withdraw();
        second.withdraw();
        assertThat(sender.sentTypes()).containsExactly(FrameType.CANCEL);
        assertThat(finished).isEmpty();
        exchange();

        assertThat(ended).containsExactly(Outcome.WITHDRAWN);
        assertThat(finished).containsExactly(true);
        assertThat(receiver.bulk.pulls().view().failures()).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWithdrawnBodyWithNoChunkOutEndsAtOnceAndGivesItsMemoryBack(boolean mapped) {
        OutgoingBody offer = offer(50);
        want(50);
        if (mapped) {
            receiver.settle();
        }

        offer.withdraw();
        exchange();
        assertThat(ended).containsExactly(Outcome.WITHDRAWN);
        receiver.settle();

        assertThat(receiver.nextChunk()).isNull();
        assertNoMemoryIsHeld();
    }

    @ParameterizedTest
    @ValueSource(ints = {50, 500})
    void aBodyWithdrawnInMidPullIsKeptUntilItsReadHasLandedAndNeverArrives(int length) {
        OutgoingBody offer = offer(length);
        PullChunk chunk = startPull(length);

        offer.withdraw();
        exchange();
        assertThat(finished).isEmpty();
        assertThat(receiver.calls).containsExactly("sendingStopped");
        assertThat(receiver.nextChunk()).isNull();
        land(chunk);
        exchange();

        assertThat(ended).containsExactly(Outcome.WITHDRAWN);
        assertThat(finished).containsExactly(true);
        assertThat(sender.calls).containsExactly("stopSending", "release");
        assertNoMemoryIsHeld();
    }

    @Test
    void aCancelBetweenTheLastChunkAndTheFinishWaitsForTheTransport() {
        OutgoingBody offer = offer(50);
        PullChunk chunk = startPull(50);
        assertThat(chunk.done(null)).isTrue();

        offer.withdraw();
        exchange();
        assertThat(ended).isEmpty();
        chunk.finishPull(null);

        assertThat(ended).containsExactly(Outcome.WITHDRAWN);
    }

    @Test
    void aCancelThatCrossesItsResponseIsHarmless() {
        OutgoingBody offer = offer(50);
        land(startPull(50));

        offer.withdraw();
        exchange();
        offer.withdraw();

        assertThat(ended).containsExactly(Outcome.ARRIVED);
        assertThat(finished).containsExactly(true);
        assertThat(sender.sentTypes()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"true, WITHDRAWN", "false, LOST"})
    void theEndOfTheConnectionEndsPullsAndKeepsBothMemoriesFromReuse(boolean withdrawn, Outcome expected) {
        OutgoingBody offer = offer(500);
        PullChunk chunk = startPull(500);
        if (withdrawn) {
            offer.withdraw();
            exchange();
        }

        sender.disconnect();
        receiver.disconnect();
        land(chunk);

        assertThat(ended).containsExactly(expected);
        assertThat(finished).containsExactly(false);
        assertThat(sender.calls).endsWith("abandon");
        assertThat(receiver.bulk.memory().pool().leasePooled(500)).isNull();
        assertNoMemoryIsHeld();
    }

    @Test
    void aRefusalInMidPullStopsTheSenderAndIsNoWithdrawal() {
        offer(500);
        PullChunk chunk = startPull(500);

        receiver.announced.get(0).refuse("closed");
        sender.hear(receiver);
        exchange();
        assertThat(sender.calls).containsExactly("stopSending");
        assertThat(receiver.calls).containsExactly("sendingStopped");
        land(chunk);

        assertThat(ended).containsExactly(Outcome.FAILED);
        assertThat(receiver.announced.get(0).failure()).isEqualTo("closed");
        assertNoMemoryIsHeld();
    }

    @Test
    void aBodyThatIsInNoQueueCanBeRefused() {
        offer(50);

        receiver.announced.get(0).refuse("no such channel");
        receiver.settle();
        exchange();

        assertThat(finished).containsExactly(true);
    }

    @Test
    void refusingABodyThatHasArrivedFreesItsBlocks() {
        offer(50);
        land(startPull(50));

        receiver.announced.get(0).refuse("closed");

        assertThat(receiver.announced.get(0).take()).isNull();
        assertNoMemoryIsHeld();
    }

    @Test
    void aBodyThatCanNeverFitFailsButNotInsideTheCall() {
        offer(TransferEnd.MEMORY + 1);
        IncomingBody body = want(TransferEnd.MEMORY + 1);
        assertThat(ended).isEmpty();

        receiver.settle();

        assertThat(ended).containsExactly(Outcome.FAILED);
        assertThat(body.failure()).contains("memory.receive");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFailedReadOrCheckFailsTheBody(boolean inChunk) {
        offer(50);
        PullChunk chunk = startPull(50);

        assertThat(chunk.done(inChunk ? "bad\033read" : null)).isTrue();
        chunk.finishPull(inChunk ? null : "bad\033read");

        assertThat(ended).containsExactly(Outcome.FAILED);
        assertThat(receiver.announced.get(0).failure()).contains("bad", "read").doesNotContain("\033");
        assertNoMemoryIsHeld();
    }

    @Test
    void anOfferThatNeverLeftIsFinishedLaterAndMayBeReused() {
        sender.exportFailure = new IOException("the card has gone");
        offer(50);
        assertThat(sender.calls).containsExactly("linkFailed");
        assertThat(finished).isEmpty();

        sender.disconnect();
        offer(50);
        assertThat(finished).containsExactly(true);
        sender.settle();

        assertThat(finished).containsExactly(true, true);
    }

    @Test
    void aHoldIsAnsweredOnceNoReadIsInFlightAndStopsChunksUntilItEnds() {
        offer(500);
        PullChunk chunk = startPull(500);

        sender.bulk.holds().begin();
        receiver.hear(sender);
        receiver.settle();
        assertThat(receiver.sentTypes()).isEmpty();
        assertThat(chunk.done(null)).isFalse();
        receiver.settle();
        assertThat(receiver.sentTypes()).containsExactly(FrameType.HELD);
        assertThat(receiver.nextChunk()).isNull();
        sender.bulk.holds().end();
        exchange();
        pullAll();

        assertThat(ended).containsExactly(Outcome.ARRIVED);
    }

    @Test
    void aForeseenHoldFindsItsPeerPausedAndOnlyItsEndLetsPullsGoOn() {
        learnGapsOf100Ms();
        pass(99);
        assertThat(receiver.sentTypes()).containsExactly(FrameType.HELD);
        assertThat(receiver.nextChunk()).isNull();
        sender.hear(receiver);

        assertThat(sender.bulk.holds().beginEarly()).isTrue();
        pass(1000);
        exchange();
        assertThat(receiver.nextChunk()).isNull();
        sender.bulk.holds().end();
        exchange();

        assertThat(receiver.nextChunk()).isNotNull();
    }

    @Test
    void aPauseEndsIfItsHoldDoesNotCome() {
        learnGapsOf100Ms();
        pass(99);
        exchange();

        pass(20);
        assertThat(receiver.nextChunk()).isNull();
        exchange();
        exchange();

        assertThat(sender.bulk.holds().beginEarly()).isFalse();
        assertThat(receiver.nextChunk()).isNotNull();
    }

    @Test
    void aPauseThatCrossesAReleaseIsNotTrusted() {
        learnGapsOf100Ms();
        pass(99);
        sender.bulk.holds().begin();
        sender.bulk.holds().end();

        sender.hear(receiver);

        assertThat(sender.bulk.holds().beginEarly()).isFalse();
    }

    private void learnGapsOf100Ms() {
        offer(500);
        startPull(500).done(null);
        for (int i = 0; i < 4; i++) {
            pass(100);
            sender.bulk.holds().begin();
            exchange();
            sender.bulk.holds().end();
            receiver.settle();
            exchange();
        }
    }

    private void pass(long millis) {
        receiver.loop.advance(millis * 1_000_000);
        while (receiver.loop.step()) {
            receiver.settle();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "4, 2, 10, 0, offer 2 is out of turn",
        "4, 1, 0, 0, a body of 0 bytes",
        "4, 1, 10, 1, a head of 1",
        "4, 1, 10, -1, a head of -1",
        "5, 7, 0, 0, answered offer 7",
        "7, 7, 0, 0, answered offer 7"
    })
    void aFrameThatBreaksTheProtocolIsRefused(int type, long id, long length, long headBytes, String reason) {
        sender.writer().sendNumbers(type, 0, new long[] {id, length, headBytes});

        assertThatThrownBy(() -> receiver.hear(sender))
                .isInstanceOf(ProtocolException.class)
                .hasMessageContaining(reason);
        assertThat(receiver.announced).isEmpty();
    }

    @Test
    void aPeerCannotKeepOffersOpenWithoutBound() {
        ByteBuffer locator = ByteBuffer.allocate(30_000);

        assertThatThrownBy(() -> {
                    for (long id = 1; id < 5000; id++) {
                        var request = new RequestFrame(id, 1, ByteBuffer.allocate(0), locator);
                        sender.writer().send(FrameType.REQUEST, 0, 0, request.encode());
                        receiver.hear(sender);
                        receiver.heads.clear();
                    }
                })
                .isInstanceOf(ProtocolException.class)
                .hasMessageContaining("offers open");
    }

    @Test
    void theLoopLeasesSmallBlocksWithoutMappingAndHasMoreMappedElsewhere() {
        ReceiveMemory memory = receiver.bulk.memory();
        try (PooledBlock first = memory.leaseSmall(300)) {
            assertThat(first.buffers()[0].isDirect()).isTrue();
            assertThat(receiver.slabsMapped).isZero();
            receiver.settle();
            assertThat(receiver.slabsMapped).isOne();

            memory.leaseSmall(300).close();
            assertThat(receiver.mappings).isEmpty();
        }
        assertNoMemoryIsHeld();
    }

    private OutgoingBody offer(int length) {
        var body = new Body(List.of(new Segment(new Slab(ByteBuffer.allocateDirect(length)), 0, length)));
        OutgoingBody offer =
                sender.transfers.offer(ByteBuffer.wrap(new byte[] {0, 1, 2, 3}).position(1), body, finished::add);
        receiver.hear(sender);
        return offer;
    }

    private IncomingBody want(long... parts) {
        IncomingBody body = receiver.announced.get(receiver.announced.size() - 1);
        queue.add(body, 1, parts, () -> ended.add(body.outcome()));
        return body;
    }

    private PullChunk startPull(long length) {
        want(length);
        receiver.settle();
        return receiver.nextChunk();
    }

    private void pullAll() {
        receiver.settle();
        for (PullChunk chunk = receiver.nextChunk(); chunk != null; chunk = receiver.nextChunk()) {
            land(chunk);
            receiver.settle();
        }
    }

    private static void land(PullChunk chunk) {
        if (chunk.done(null)) {
            chunk.finishPull(null);
        }
    }

    private void exchange() {
        receiver.hear(sender);
        sender.hear(receiver);
    }

    private void assertNoMemoryIsHeld() {
        assertThat(held).hasValue(0);
        assertThat(receiver.bulk.memory().pool().reserved()).isZero();
    }
}
