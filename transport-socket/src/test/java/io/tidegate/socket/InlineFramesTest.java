package io.tidegate.socket;

import static io.tidegate.socket.LinkPair.random;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.spi.Frames;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InlineFramesTest {
    @AutoClose
    private final LinkPair pair = new LinkPair();

    private final LinkEnd sender = pair.sender;
    private final LinkEnd receiver = pair.receiver;

    InlineFramesTest() throws IOException {}

    @ParameterizedTest
    @ValueSource(ints = {0, 64 << 10, 1 << 20})
    void framesOfEverySizeUpToTheLongestArriveWholeAndInOrder(int limit) throws IOException {
        int longest = Frames.longest(limit) - Frames.HEADER;
        List<byte[]> sent = IntStream.of(0, 1, 7, 8, 9, 4087, 4088, 4089, longest, 5, longest, longest - 1, 0)
                .mapToObj(LinkPair::random)
                .toList();
        try (LinkPair limited = new LinkPair("", limit)) {
            sent.forEach(limited.sender::sendEvent);
            limited.runUntil(() -> limited.receiver.frames.size() == sent.size());
            assertThat(limited.receiver.frames).containsExactlyElementsOf(sent);
        }
    }

    @Test
    void aBurstWritesItsFirstFrameAtOnceAndTheRestInBatches() throws IOException {
        sender.sendEvent(random(56));
        assertThat(sender.wire.writes).isEqualTo(1);

        int count = FrameWriter.BATCH / 64 + 10;
        for (int i = 0; i < count; i++) {
            sender.sendEvent(random(56));
        }
        assertThat(sender.wire.writes).isEqualTo(2);
        assertThat(sender.flushRequests).as("one for each batch").isEqualTo(2);

        pair.runUntil(() -> receiver.frames.size() == count + 1);
    }

    @Test
    void aPingPongWritesAtOnceEveryTime() throws IOException {
        for (int round = 1; round <= 100; round++) {
            int count = round;
            sender.sendEvent(random(64));
            pair.runUntil(() -> receiver.frames.size() == count);
            receiver.sendEvent(random(64));
            pair.runUntil(() -> sender.frames.size() == count);
        }
        assertThat(sender.flushRequests + receiver.flushRequests).isZero();
    }

    @Test
    void aPacedSenderWritesAtOnceEveryTime() {
        for (int i = 0; i < 100; i++) {
            sender.sendEvent(random(64));
            sender.nanos += 1_000_000;
        }
        assertThat(sender.wire.writes).isEqualTo(100);
        assertThat(sender.flushRequests).isZero();
    }

    @Test
    void anEmptyPollIsOneRead() throws IOException {
        assertThat(receiver.link.poll()).isFalse();
        assertThat(receiver.wire.reads).isEqualTo(1);
        assertThat(receiver.wire.writes).isZero();
    }

    @Test
    void aFullSocketRefusesClaimsAndSaysWhenThereIsRoom() throws IOException {
        int sent = 0;
        while (sent < 100_000
                && sender.tryWrite(1, 0, ByteBuffer.allocate(1001).putInt(sent).array())) {
            sent++;
        }
        int total = sent;
        assertThat(total).isLessThan(100_000);
        assertThat(sender.writableCalls).isZero();

        pair.runUntil(() -> receiver.frames.size() == total);
        assertThat(sender.writableCalls).isEqualTo(1);
        assertThat(receiver.frames.stream()
                        .map(frame -> ByteBuffer.wrap(frame).getInt())
                        .toList())
                .isEqualTo(IntStream.range(0, total).boxed().toList());
    }

    @Test
    void anInterruptedThreadLeavesTheSocketOpen() throws IOException {
        Thread.currentThread().interrupt();
        try {
            sender.sendEvent(random(8));
            pair.runUntil(() -> receiver.frames.size() == 1);
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
        assertThat(sender.wire.channel().isOpen()).isTrue();
    }

    @Test
    void whatWasSentArrivesBeforeTheEndOfTheWire() throws IOException {
        sender.sendEvent(random(8));
        sender.wire.close();
        assertThatThrownBy(() -> LinkPair.soon(() -> receiver.link.poll() ? "data" : "none", "never"))
                .isInstanceOf(EOFException.class);
        assertThat(receiver.frames).containsExactly(random(8));
    }
}
