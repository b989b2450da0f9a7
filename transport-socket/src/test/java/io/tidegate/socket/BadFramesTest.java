package io.tidegate.socket;

import static io.tidegate.socket.LinkPair.body;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.tidegate.spi.Frames;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The frames here are written out from docs/internals/wire-socket.md, not by the code under test. */
class BadFramesTest {
    private static final long FIRST_ID = 1;

    @AutoClose
    private final LinkPair pair = new LinkPair();

    BadFramesTest() throws IOException {}

    static Stream<Arguments> badFrames() {
        return Stream.of(
                arguments("a frame of 0 bytes", new long[] {0}),
                arguments("a frame of 16777215 bytes", new long[] {Frames.header(0xFF_FFFF, 1, 0, 0)}),
                arguments("critical frame of type 200", frame(200)),
                arguments("type 128 with the impossible length", frame(128, FIRST_ID, 0)),
                arguments("a grant for the event 2", frame(128, 2, 0, 1)),
                arguments("a grant of 101 bytes", frame(128, FIRST_ID, 0, 101)),
                arguments("a grant of -1 bytes", frame(128, FIRST_ID, 0, -1)),
                arguments("a grant of 1 bytes at -1", frame(128, FIRST_ID, -1, 1)),
                arguments(
                        "more than 16 grants at once",
                        grants(LongStream.range(0, 17).toArray())),
                arguments("type 129 with the impossible length", frame(129, FIRST_ID, 0)),
                arguments("which is not being pulled", frame(129, -1, 0, 0)),
                arguments("16 bytes of data at 0", frame(129, FIRST_ID, 0, 0, 0)),
                arguments("8 bytes of data at 1", frame(129, FIRST_ID, 1, 0)));
    }

    /** The receiver has one offer open, and one pull with 10 bytes granted; both have {@link #FIRST_ID}. */
    @ParameterizedTest(name = "{0}")
    @MethodSource("badFrames")
    void aBadFrameEndsTheLinkAndIsNamed(String message, long[] words) throws IOException {
        pair.receiver.offer(body(new byte[100]), pair.sender);
        pair.offer(body(new byte[100])).grant(body(new byte[100]), 10);
        write(words);

        assertThatThrownBy(() -> LinkPair.soon(() -> pair.receiver.link.poll() ? "data" : "none", "never"))
                .isInstanceOf(ProtocolException.class)
                .hasMessageContaining(message);
    }

    @Test
    void anUnknownFrameThatIsNotCriticalIsSkipped() throws IOException {
        write(new long[] {Frames.header(13, 200, 0, 0), -1, Frames.header(9, 1, 0, 0), 42});
        pair.runUntil(() -> !pair.receiver.frames.isEmpty());
        assertThat(pair.receiver.frames).containsExactly(new byte[] {42});
    }

    private void write(long[] words) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(8 * words.length).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asLongBuffer().put(words);
        assertThat(pair.sender.wire.write(bytes)).isEqualTo(bytes.capacity());
    }

    private static long[] grants(long... offsets) {
        return LongStream.of(offsets)
                .flatMap(offset -> LongStream.of(frame(128, FIRST_ID, offset, 1)))
                .toArray();
    }

    private static long[] frame(int type, long... payload) {
        long[] words = new long[payload.length + 1];
        words[0] = Frames.header(8 * words.length, type, Frames.CRITICAL, 0);
        System.arraycopy(payload, 0, words, 1, payload.length);
        return words;
    }
}
