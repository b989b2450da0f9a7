package io.tidegate.cli.trace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TextTimelineTest {
    private static final String TWO_WINDOWS = """
            {"type":"trace","version":1}
            {"type":"from-the-future"}
            {"type":"window","start":@0,"end":@300}
            {"type":"window","start":@1000,"end":@1300}
            {"type":"chunk","peer":"a","stream":"s","sequence":1,"bytes":5,"start":@100,"end":@300}
            {"type":"chunk","peer":"a","stream":"s","sequence":1,"bytes":5,"start":@1000,"end":@1100}
            {"type":"chunk","peer":"b","stream":"s","sequence":1,"bytes":5,"start":@1050,"end":@1200}
            {"type":"pull","peer":"b","stream":"s","sequence":1,"bytes":9,"announced":@500,"start":@1050,"end":@1200,\
            "failure":"lost"}
            {"type":"pull","peer":"a","stream":"s","sequence":1,"bytes":10,"announced":@100,"start":@100,"end":@1100}
            """;

    @TempDir
    Path folder;

    @Test
    void waitingAndPullingAreDrawnUnderTheirWindows() throws IOException {
        assertThat(TextTimeline.draw(read(TWO_WINDOWS), Trace.Event::peer))
                .containsExactly(
                        "        |0        |200 ms   |400 ms   |600 ms   |800 ms   |1 s",
                        "window  ==========                                   ===========",
                        "a       ##########...................................#####",
                        "b                           ...........................######## failed",
                        "",
                        "= window open   . announced, waiting   # being pulled   (a column is 20 ms)");
    }

    @Test
    void aLongTraceIsCutShortSoThatItsWindowsStayApart() throws IOException {
        String late = """
                {"type":"pull","peer":"c","stream":"s","sequence":1,"bytes":1,"announced":@90000,"start":@90000,"end":@90001}
                """;
        assertThat(TextTimeline.draw(read(TWO_WINDOWS + late), Trace.Event::peer))
                .contains("window  ==   ==", "Only the first 12 s are drawn.")
                .noneMatch(row -> row.startsWith("c"));
    }

    @Test
    void overlappingChunksCountOnceTowardsBusyTime() throws IOException {
        assertThat(read(TWO_WINDOWS).busyNanos()).isEqualTo(400_000_000);
    }

    @Test
    void aTraceOfAnotherVersionIsRefused() {
        assertThatThrownBy(() -> read("{\"type\":\"trace\",\"version\":2}"))
                .hasMessageContainingAll("line 1", "version 2");
    }

    /** {@code @N} stands for N milliseconds after a round instant. */
    private Trace read(String lines) throws IOException {
        String text = Pattern.compile("@(\\d+)")
                .matcher(lines)
                .replaceAll(at -> Long.toString(1_800_000_000_000_000_000L + Long.parseLong(at.group(1)) * 1_000_000));
        return Trace.read(Files.writeString(folder.resolve("trace"), text));
    }
}
