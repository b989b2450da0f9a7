package io.tidegate.internal.bulk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Block;
import io.tidegate.ClosedException;
import io.tidegate.DeadlineException;
import io.tidegate.PeerLostException;
import io.tidegate.Pull;
import io.tidegate.Ranges;
import io.tidegate.WithdrawnException;
import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.IncomingBody;
import io.tidegate.internal.wire.OutgoingBody;
import io.tidegate.internal.wire.ProtocolException;
import io.tidegate.spi.Body;
import io.tidegate.spi.PullChunk;
import io.tidegate.spi.Segment;
import io.tidegate.spi.Slab;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Both ends of pulls on demand, a step at a time. */
class SelectionsTest {
    private static final Ranges RUN = Ranges.of(10, 50);
    private static final Ranges STRIDED = Ranges.of(0, 1).repeat(50, 2);

    private final TransferEnd sender = new TransferEnd();
    private final TransferEnd receiver = new TransferEnd();
    private final List<Boolean> finished = new ArrayList<>();
    private final List<IncomingBody.Outcome> ended = new ArrayList<>();
    private OutgoingBody offer;
    private IncomingBody body;

    @Test
    void onlyWhatIsChosenTakesMemoryAndTheSenderIsFreeOnceThatHasCome() {
        Block block = arrive(100 * TransferEnd.MEMORY);
        assertThat(receiver.bulk.memory().pool().reserved()).isZero();
        Pull pull = block.pull(RUN);
        block.close();
        exchange();
        assertThat(receiver.bulk.memory().pool().reserved()).isEqualTo(50);
        assertThatThrownBy(() -> pull.await(Duration.ZERO)).isInstanceOf(DeadlineException.class);
        assertThat(finished).isEmpty();

        pullAll();

        assertThat(pull.await(Duration.ZERO).length()).isEqualTo(50);
        assertThat(sender.slabsMapped).isZero();
        pull.close();
        assertOver(IncomingBody.Outcome.ARRIVED);
    }

    @Test
    void aBlockThatIsClosedUnreadMovesNothing() {
        arrive(500).close();
        exchange();

        assertThat(receiver.bulk.pulls().view().pulledBytes()).isZero();
        assertOver(IncomingBody.Outcome.ARRIVED);
    }

    @Test
    void nothingIsPackedDuringAHold() {
        try (Block block = arrive(500)) {
            sender.bulk.holds().begin();
            try (Pull pull = block.pull(STRIDED)) {
                pullAll();
                assertThat(sender.slabsMapped).isZero();

                sender.bulk.holds().end();
                pullAll();

                assertThat(sender.slabsMapped).isOne();
                assertThat(pull.await(Duration.ZERO).length()).isEqualTo(50);
            }
        }
        exchange();
        assertOver(IncomingBody.Outcome.ARRIVED);
    }

    @Test
    void pullsPastTheLimitWaitTheirTurn() {
        List<Pull> pulls = new ArrayList<>();
        try (Block block = arrive(500)) {
            for (int i = 0; i < 3 * SelectFrame.OPEN_LIMIT; i++) {
                pulls.add(block.pull(Ranges.of(i, 1)));
            }
        }
        receiver.settle();
        assertThat(receiver.sentTypes()).hasSize(SelectFrame.OPEN_LIMIT);

        pullAll();

        assertThat(pulls)
                .allSatisfy(
                        pull -> assertThat(pull.await(Duration.ZERO).length()).isOne());
        pulls.forEach(Pull::close);
        assertOver(IncomingBody.Outcome.ARRIVED);
    }

    /** Each number is how far the pulls have come. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5})
    void aWithdrawalEndsEveryPullAndFreesTheSenderWhileTheBlockIsOpen(int steps) {
        try (Block block = arrive(500);
                Pull run = block.pull(RUN);
                Pull strided = block.pull(STRIDED)) {
            advance(steps);

            offer.withdraw();
            exchange();

            assertOver(IncomingBody.Outcome.ARRIVED);
            try (Pull late = block.pull(RUN)) {
                exchange();
                for (Pull pull : List.of(run, strided, late)) {
                    assertThatThrownBy(() -> pull.await(Duration.ZERO))
                            .isInstanceOf(WithdrawnException.class)
                            .hasMessageContaining("event 7 of stream s");
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5})
    void closingAPullAtAnyStepFreesBothEnds(int steps) {
        Block block = arrive(500);
        Pull run = block.pull(RUN);
        Pull strided = block.pull(STRIDED);
        block.close();
        advance(steps);

        run.close();
        strided.close();
        exchange();

        assertOver(IncomingBody.Outcome.ARRIVED);
        assertThatThrownBy(() -> run.await(Duration.ZERO)).isInstanceOf(ClosedException.class);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5})
    void aLostConnectionEndsEveryPullAndTheSendersMemoryIsNotReused(int steps) {
        try (Block block = arrive(500);
                Pull run = block.pull(RUN);
                Pull strided = block.pull(STRIDED)) {
            advance(steps);

            receiver.disconnect();
            sender.disconnect();

            for (Pull pull : List.of(run, strided, block.pull(RUN))) {
                assertThatThrownBy(() -> pull.await(Duration.ZERO)).isInstanceOf(PeerLostException.class);
            }
        }
        sender.settle();
        receiver.settle();
        assertThat(finished).containsExactly(false);
        assertThat(ended).containsExactly(IncomingBody.Outcome.ARRIVED);
        assertThat(sender.bulk.packed().reserved()).isZero();
        assertThat(receiver.bulk.memory().pool().reserved()).isZero();
    }

    @Test
    void anEventThatIsNotTakenYetIsLostWithItsConnection() {
        leave(false, 500);
        assertThat(body.outcome()).isEqualTo(IncomingBody.Outcome.ARRIVED);

        receiver.disconnect();

        assertThat(body.take()).isNull();
        assertThat(ended).containsExactly(IncomingBody.Outcome.LOST);
    }

    @Test
    void aSpilledValueIsPulledOnceTheConsumerHasReachedIt() {
        leave(true, 80, 5000);
        pullAll();
        assertThat(body.outcome()).isEqualTo(IncomingBody.Outcome.PENDING);

        body.reached();
        body.reached();
        pullAll();

        List<PooledBlock> parts = body.take();
        assertThat(parts.get(0).segments()).hasSize(1);
        assertThatThrownBy(parts.get(1)::segments).hasMessageContaining("still at its publisher");
        assertThat(receiver.bulk.pulls().view().pulledBytes()).isEqualTo(80);
        parts.forEach(PooledBlock::close);
        exchange();
        assertOver(IncomingBody.Outcome.ARRIVED);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "1 1 490 11; does not have",
                "1 1 0 0; does not have",
                "1 1 0 8 2 4; would overlap",
                "1 1 0 8 2; has only",
                "2 1 0 8; not open"
            })
    void aSelectionThatCannotBeBreaksTheProtocol(String numbers, String message) {
        leave(false, 500);
        receiver.writer()
                .sendNumbers(
                        FrameType.SELECT,
                        0,
                        Stream.of(numbers.split(" ")).mapToLong(Long::parseLong).toArray());

        assertThatThrownBy(() -> sender.hear(receiver))
                .isInstanceOf(ProtocolException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aResponseBeforeItsSelectionsBreaksTheProtocol() {
        leave(false, 500);
        receiver.writer().sendNumbers(FrameType.SELECT, 0, new long[] {1, 1, 0, 8});
        receiver.writer().sendNumber(FrameType.RESPONSE, 0, 1);

        assertThatThrownBy(() -> sender.hear(receiver)).hasMessageContaining("before what it had selected");
        assertThat(finished).isEmpty();
    }

    private Block arrive(int bytes) {
        leave(false, bytes);
        return body.take().get(0);
    }

    private void leave(boolean spilled, long... parts) {
        int bytes = (int) LongStream.of(parts).sum();
        var whole = new Body(List.of(new Segment(new Slab(ByteBuffer.allocateDirect(bytes)), 0, bytes)));
        offer = sender.transfers.offer(ByteBuffer.allocate(0), whole, finished::add);
        receiver.hear(sender);
        body = receiver.announced
                .get(0)
                .leave(new IncomingBody.Demand(
                        "s", 7, parts, spilled, () -> {}, () -> {}, left -> ended.add(left.outcome())));
    }

    private void advance(int steps) {
        Stream.<Runnable>of(
                        receiver::settle,
                        () -> sender.hear(receiver),
                        sender::settle,
                        () -> receiver.hear(sender),
                        receiver::settle)
                .limit(steps)
                .forEach(Runnable::run);
    }

    private void exchange() {
        for (int round = 0; round < 4; round++) {
            advance(5);
        }
    }

    private void pullAll() {
        exchange();
        for (PullChunk chunk = receiver.nextChunk(); chunk != null; chunk = receiver.nextChunk()) {
            if (chunk.done(null)) {
                chunk.finishPull(null);
            }
            exchange();
        }
    }

    private void assertOver(IncomingBody.Outcome outcome) {
        assertThat(finished).containsExactly(true);
        assertThat(ended).containsExactly(outcome);
        assertThat(sender.transfers.hasOffers()).isFalse();
        assertThat(sender.bulk.packed().reserved()).isZero();
        assertThat(receiver.bulk.memory().pool().reserved()).isZero();
    }
}
