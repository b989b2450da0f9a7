package io.tidegate.tests.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.FormatException;
import io.tidegate.internal.format.Codecs;
import io.tidegate.internal.format.MalformedException;
import io.tidegate.mapping.Fallback;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Formats and events. The input is the length of a format in two bytes, the format, and then an event of it. */
public final class EventTarget implements Target {
    sealed interface Term {
        record Literal(BigDecimal value) implements Term {}

        record Sum(List<Term> terms) implements Term {}

        @Fallback
        record Other(String name) implements Term {}
    }

    @Override
    public List<byte[]> seeds() {
        var sum = new Term.Sum(List.of(new Term.Literal(BigDecimal.TEN), new Term.Sum(List.of())));
        return Stream.of(Sample.of("é€😀"), Sample.dynamic(), new Sample.Point(1, 2), sum)
                .map(event -> {
                    byte[] format = Sample.formatBytes(event);
                    byte[] length = {(byte) format.length, (byte) (format.length >> 8)};
                    return Target.join(List.of(length, format, Sample.bytes(event)));
                })
                .toList();
    }

    @Override
    public boolean take(byte[] input) {
        if (input.length < 2) {
            return false;
        }
        ByteBuffer in = Target.buffer(input);
        int split = Math.min(input.length, 2 + in.getChar(0));
        Format format;
        try {
            format = Codecs.readFormat(in, 2, split);
        } catch (MalformedException refused) {
            return false;
        }
        byte[] described = Codecs.toBytes(format);
        assertThat(Codecs.readFormat(Target.buffer(described), 0, described.length))
                .isEqualTo(format);

        byte[] bytes = Arrays.copyOfRange(input, split, input.length);
        Sample typed = decode(format, Sample.class, bytes);
        if (typed != null) {
            byte[] again = Sample.bytes(typed);
            assertThat(Sample.bytes(decode(Format.of(Sample.class), Sample.class, again)))
                    .isEqualTo(again);
        }
        decode(format, Term.Sum.class, bytes);
        DynamicEvent event = decode(format, DynamicEvent.class, bytes);
        if (event != null) {
            assertThat(decode(format, DynamicEvent.class, Sample.bytes(event)))
                    .isEqualTo(event)
                    .hasSameHashCodeAs(event);
            assertThat(event.toJson()).startsWith("{").doesNotContain("\n");
        }
        return event != null;
    }

    private static <T> T decode(Format format, Class<T> type, byte[] bytes) {
        try {
            return Codecs.decoder(format, type).decode(Target.buffer(bytes), 0, bytes.length, List.of());
        } catch (MalformedException | FormatException refused) {
            assertThat(refused).hasNoCause();
            return null;
        }
    }
}
