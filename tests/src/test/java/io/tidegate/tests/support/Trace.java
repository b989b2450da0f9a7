package io.tidegate.tests.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.attr.AttrList;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/** What a receiver wrote to the file in its {@code trace} setting. Times are nanoseconds since the Unix epoch. */
public record Trace(List<AttrList> records) {
    /** A chunk or a whole pull. A pull's offset is zero. */
    public record Span(long sequence, long offset, long bytes, long start, long end) {}

    /** Reads the trace of a manager that is closed. */
    public static Trace read(Path file) throws IOException {
        return new Trace(
                Files.readAllLines(file).stream().map(AttrList::fromJson).toList());
    }

    public static long nanos(Instant instant) {
        return ChronoUnit.NANOS.between(Instant.EPOCH, instant);
    }

    public List<Span> chunks() {
        return spans("chunk");
    }

    public List<Span> pulls() {
        return spans("pull");
    }

    /** Asserts that something was pulled, and that each pull's chunks cover it exactly. */
    public void assertChunksCoverPulls() {
        var chunks = chunks().stream()
                .sorted(Comparator.comparingLong(Span::offset))
                .collect(Collectors.groupingBy(Span::sequence));
        assertThat(pulls().stream().map(Span::sequence)).isNotEmpty().hasSameElementsAs(chunks.keySet());
        for (Span pull : pulls()) {
            long covered = 0;
            for (Span chunk : chunks.get(pull.sequence())) {
                assertThat(chunk.offset()).as("offset of %s", chunk).isEqualTo(covered);
                covered += chunk.bytes();
            }
            assertThat(covered).as("bytes in the chunks of %s", pull).isEqualTo(pull.bytes());
        }
    }

    private List<Span> spans(String type) {
        AttrList pattern = AttrList.empty().with("type", type);
        return records.stream()
                .filter(record -> record.matches(pattern))
                .map(record -> new Span(
                        number(record, "sequence"),
                        type.equals("chunk") ? number(record, "offset") : 0,
                        number(record, "bytes"),
                        number(record, "start"),
                        number(record, "end")))
                .toList();
    }

    private static long number(AttrList record, String name) {
        return (Long) record.value(name).orElseThrow(() -> new AssertionError("no " + name + " in " + record));
    }
}
