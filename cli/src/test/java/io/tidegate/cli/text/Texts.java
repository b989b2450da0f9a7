package io.tidegate.cli.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidegate.DynamicEvent;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import picocli.CommandLine;

/** Reads text as {@code pub} does. */
final class Texts {
    private Texts() {}

    static List<String> read(String text, String... options) {
        return read(new ByteArrayInputStream(text.getBytes(UTF_8)), options).stream()
                .map(DynamicEvent::toJson)
                .toList();
    }

    static List<DynamicEvent> read(InputStream input, String... options) {
        return read(input, UTF_8, options);
    }

    static List<DynamicEvent> read(InputStream input, Charset encoding, String... options) {
        EventReader reader = EventReader.of(
                new Source("in", input, encoding, false), CommandLine.populateCommand(new CsvOptions(), options));
        return Stream.generate(reader::next).takeWhile(Objects::nonNull).toList();
    }

    /** Returns a reader of a pipe on which nothing more comes. */
    static EventReader pausingAfter(String text) {
        InputStream blocked = new InputStream() {
            @Override
            public int read() {
                throw new AssertionError("read on, which would block on a pipe");
            }

            @Override
            public int read(byte[] target, int offset, int length) {
                return read();
            }
        };
        var pipe = new SequenceInputStream(new ByteArrayInputStream(text.getBytes(UTF_8)), blocked);
        return EventReader.of(new Source("in", pipe, UTF_8, true), new CsvOptions());
    }

    static InputStream inPieces(byte[] bytes, int piece) {
        return new ByteArrayInputStream(bytes) {
            @Override
            public int read(byte[] target, int offset, int length) {
                return super.read(target, offset, Math.min(length, piece));
            }
        };
    }
}
