package io.tidegate.internal.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.Format;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Short texts take their own way through the codec, which must give the same bytes and strings as the long one. */
class ShortTextsTest {
    public record Named(String name, long after) {}

    private final Encoder<Named> encoder = Codecs.encoder(Named.class);
    private final Decoder<Named> decoder = Codecs.decoder(Format.of(Named.class), Named.class);
    private final ByteBuffer buffer = Buffers.allocate(256);

    @Test
    void anyCharacterAtAnyPlaceOfAnyLengthArrives() {
        for (int length = 0; length <= 18; length++) {
            String plain = "abcdefghijklmnopqrs".substring(0, length);
            assertThat(pass(plain)).isEqualTo(plain);
            for (int at = 0; at < length; at++) {
                for (char odd : new char[] {0, 0x7F, 0x80, 0xFF, 0x100, 0x161, 0x8000, 0xD800}) {
                    String text = plain.substring(0, at) + odd + plain.substring(at + 1);
                    assertThat(pass(text)).isEqualTo(text);
                }
            }
        }
    }

    @Test
    void nothingIsWrittenOrReadPastTheLimit() {
        for (int length = 0; length <= 16; length++) {
            var event = new Named("x".repeat(length), -1);
            int size = (int) encoder.sizeOf(event);
            ByteBuffer exact = Buffers.allocate(size);

            assertThat(encoder.encode(event, exact, 0, size, List.of())).isEqualTo(size);
            assertThat(decoder.decode(exact, 0, size, List.of())).isEqualTo(event);
            pass(event.name());
            assertThat(buffer.slice(0, size)).isEqualTo(exact);
        }
    }

    @Test
    void textsThatShareASlotOrDifferOnlyInLengthAreNeverConfused() {
        var random = new Random(1);
        List<String> texts = new ArrayList<>(List.of("", "\0", "\0\0", "a", "a\0", "12345678", "12345678\0"));
        random.ints(600).forEach(number -> texts.add("sensor-" + Integer.toString(number, 36)));

        for (int i = 0; i < 50_000; i++) {
            String text = texts.get(random.nextInt(random.nextBoolean() ? 7 : texts.size()));
            assertThat(pass(text)).isEqualTo(text);
        }
    }

    @Test
    void aBusyDecoderMakesNoNewStringForATextThatRecurs() {
        for (int i = 0; i < 5000; i++) {
            pass("north");
        }

        assertThat(pass("north")).isSameAs(pass("north"));
    }

    private String pass(String text) {
        int end = encoder.encode(new Named(text, -1), buffer, 0, buffer.capacity(), List.of());
        Named read = decoder.decode(buffer, 0, end, List.of());
        assertThat(read.after()).isEqualTo(-1);
        return read.name();
    }
}
