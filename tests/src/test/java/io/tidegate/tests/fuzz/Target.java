package io.tidegate.tests.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.internal.base.Text;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;

/** A parser, and what must hold of it for any bytes. An implementation has a public constructor with no arguments. */
public interface Target extends AutoCloseable {
    /** Returns sound inputs, from which the fuzzer starts. */
    List<byte[]> seeds() throws Exception;

    /** Returns whether the input was accepted, or false if it was refused as documented. Whatever it throws is a fault. */
    boolean take(byte[] input) throws Exception;

    @Override
    default void close() throws Exception {}

    static List<byte[]> utf8(String... texts) {
        return Stream.of(texts)
                .map(text -> text.getBytes(StandardCharsets.UTF_8))
                .toList();
    }

    static String text(byte[] input) {
        return new String(input, StandardCharsets.UTF_8);
    }

    static ByteBuffer buffer(byte[] input) {
        return ByteBuffer.wrap(input).order(ByteOrder.LITTLE_ENDIAN);
    }

    static byte[] join(List<byte[]> parts) {
        var all =
                ByteBuffer.allocate(parts.stream().mapToInt(part -> part.length).sum());
        parts.forEach(all::put);
        return all.array();
    }

    /** Asserts that text of any length holds nothing that could forge a line or steer a terminal. */
    static void assertPrintable(String text) {
        text.codePoints()
                .filter(point -> point < ' ' || point > '~')
                .mapToObj(Character::toString)
                .forEach(sign -> assertThat(sign)
                        .as("a character of %s", Text.printable(text))
                        .isEqualTo(Text.printable(sign)));
    }
}
