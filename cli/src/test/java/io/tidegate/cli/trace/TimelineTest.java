package io.tidegate.cli.trace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.cli.base.InputException;
import io.tidegate.cli.trace.Trace.Span;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.Document;

/** Most traces here last 840 ms, so that a millisecond is a pixel, counted from x = 190. */
class TimelineTest {
    private static final long MS = 1_000_000;
    private static final long ZERO = 1_800_000_000_000L * MS;
    private static final String HEAD = "{\"type\":\"trace\",\"version\":1,\"at\":1}\n";

    @TempDir
    Path folder;

    private final List<String> warnings = new ArrayList<>();

    @Test
    void waitingPullingHoldsAndFailuresAreDrawnWhereTheyHappened() throws Exception {
        Document svg = draw(
                chunk("1@a", 100, 150) + chunk("1@a", 140, 200) + chunk("1@a", 300, 310) + pull("1@a", 0, 100, 310, "")
                        + "{\"type\":\"hold\",\"peer\":\"1@a\"" + times(200, 300) + "}\n"
                        + pull("2@a", 400, 840, 840, ",\"failure\":\"it died\""),
                null);

        assertThat(bars(svg, "g[title='1@a']/path[@class='waiting']")).containsExactly("190+310");
        assertThat(bars(svg, "g[title='1@a']/path[@class='pulling']")).containsExactly("290+100", "490+10");
        assertThat(bars(svg, "g[title='1@a']/path[@class='held']")).containsExactly("390+100");
        assertThat(find(svg, "//g[title='1@a']")).contains("3 KiB", "100 ms");
        assertThat(find(svg, "//g[title='2@a']/g[@class='failed']/title")).isEqualTo("s 1: it died");
        assertThat(find(svg, "//g[@class='failed']/path/@d")).startsWith("M1026.0 ");
    }

    @Test
    void unusedWindowsAreShadedUntilTheirScheduleIsReplaced() throws Exception {
        Document svg = draw(
                schedule(-5, "pull.period=200ms, pull.windows=0ms..50ms, pull.base=1970-01-01T00:00:00.010Z")
                        + "{\"type\":\"window\"" + times(410, 460) + "}\n"
                        + schedule(430, "pull.windows=22:00..06:00")
                        + "{\"type\":\"window\"" + times(700, 9000) + "}\n"
                        + pull("p", 0, 0, 840, ""),
                null);

        assertThat(bars(svg, "path[@class='windows']")).containsExactly("200+50", "400+50", "600+20", "890+140");
    }

    @Test
    void aRangeMagnifiesAndClips() throws Exception {
        Document svg = draw(chunk("p", 0, 110) + chunk("p", 150, 160) + chunk("p", 800, 840), "100ms..184ms");

        assertThat(bars(svg, "path[@class='pulling']")).containsExactly("190+100", "690+100");
    }

    @Test
    void whatIsUnderAPixelIsMerged() throws Exception {
        var lines = new StringBuilder(schedule(0, "pull.period=1us, pull.windows=0ns..10ns"));
        for (int i = 20_000; i > 0; i--) {
            lines.append(chunk("p", 2 * i, 2 * i + 1));
        }
        Document svg = draw(lines.toString(), null);

        assertThat(bars(svg, "path[@class='pulling']")).containsExactly("190+840");
        assertThat(find(svg, "/svg")).contains("too close to draw apart");
        assertThat(Files.size(folder.resolve("out.svg"))).isLessThan(10_000);
    }

    @Test
    void lanesAreInOrderOfHostAndProcess() throws IOException {
        Timeline timeline = read(HEAD + chunk("5@n10", 0, 1) + chunk("10@n9", 0, 1) + chunk("9@n9", 0, 1));

        assertThat(timeline.lanes()).extracting(lane -> lane.peer).containsExactly("9@n9", "10@n9", "5@n10");
    }

    @Test
    void textFromTheTraceStaysText() throws Exception {
        Document svg = draw(pull("<b>&\\\"\\u0000\\uffff%s", 0, 1, 2, ",\"failure\":\"</title>]]>\""), null);

        assertThat(find(svg, "//g[@class='lane']/text")).isEqualTo("<b>&\"\ufffd\ufffd%s");
        assertThat(find(svg, "//g[@class='failed']/title")).endsWith("</title>]]>");
    }

    @Test
    void aLastLineCutAnywhereIsAWarning() throws IOException {
        byte[] whole = (HEAD + chunk("p", 0, 1) + chunk("\u00e9", 1, 2)).getBytes(UTF_8);
        int firstByte = (HEAD + chunk("p", 0, 1)).length();
        for (int length = firstByte + 1; length < whole.length - 1; length++) {
            warnings.clear();
            Timeline timeline =
                    Timeline.read(Files.write(folder.resolve("t"), Arrays.copyOf(whole, length)), warnings::add);

            assertThat(timeline.extent()).isEqualTo(new Span(ZERO, ZERO + MS));
            assertThat(warnings).singleElement().asString().contains("line 3", "cut short");
        }
    }

    @Test
    void unknownTypesAndFieldsAreSkippedAndMissingLinesAreAWarning() throws IOException {
        Timeline timeline = read("\ufeff" + HEAD + "\r\n{\"type\":\"new\",\"start\":[{}]}\n"
                + "{\"type\":\"skipped\",\"lines\":12}\n" + pull("p", 0, 1, 2, ",\"more\":{\"end\":null}"));

        assertThat(timeline.extent()).isEqualTo(new Span(ZERO, ZERO + 2 * MS));
        assertThat(warnings).singleElement().asString().contains("lacks 12 lines");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"type":"chunk","peer":                                  | not valid JSON
            {"type":"chunk"                                          | not valid JSON
            hello                                                    | not valid JSON
            [1]                                                      | expected a JSON object
            {"start":1}                                              | 'type' is missing
            {"type":"window","start":1}                              | 'end' is missing
            {"type":"window","start":1.5,"end":2}                    | 'start' must be a whole number
            {"type":"window","start":-1,"end":2}                     | 'start' must be a whole number
            {"type":"window","start":1,"end":99999999999999999999}   | 'end' must be a whole number
            {"type":"window","start":1,"start":1}                    | given twice
            {"type":"trace","version":1}                             | a second trace
            {"type":"schedule","at":1,"settings":"pull.period=0s, pull.windows=0s..1s"} | pull.period
            """)
    void aBadLineIsNamed(String line, String cause) {
        assertThatThrownBy(() -> read(HEAD + line + "\n" + chunk("p", 0, 1) + chunk("p", 1, 2)))
                .isInstanceOf(InputException.class)
                .hasMessageContainingAll("line 2: ", cause);
    }

    @Test
    void whatCannotBeDrawnIsRefused() {
        assertThatThrownBy(() -> read("")).hasMessageContaining("is empty");
        assertThatThrownBy(() -> read("{\"n\":1}\n")).hasMessageContainingAll("line 1", "--trace");
        assertThatThrownBy(() -> read(HEAD.replace(":1,", ":2,"))).hasMessageContaining("version 2");
        assertThatThrownBy(() -> draw("", null)).hasMessageContaining("holds no pulls");
        assertThatThrownBy(() -> draw(chunk("p", 0, 5), "1s..2s")).hasMessageContaining("ends at 5 ms");
        assertThatThrownBy(() -> draw(chunk("p", 0, 5), "2s..1s")).hasMessageContaining("end after it begins");
    }

    @Test
    void theTraceIsNeverOverwritten() throws IOException {
        var command = new TimelineCommand();
        command.trace = Files.writeString(folder.resolve("t"), HEAD + chunk("p", 0, 1));
        command.output = folder.resolve("./t");

        assertThatThrownBy(command::call).hasMessageContaining("would overwrite");
        assertThat(command.trace).content().startsWith(HEAD);
    }

    private Timeline read(String text) throws IOException {
        return Timeline.read(Files.writeString(folder.resolve("t"), text), warnings::add);
    }

    private Document draw(String lines, String range) throws Exception {
        var command = new TimelineCommand();
        command.trace = Files.writeString(folder.resolve("t"), HEAD + lines);
        command.output = folder.resolve("out.svg");
        command.range = range;
        assertThat(command.call()).isZero();
        return DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(command.output.toFile());
    }

    private static String find(Document svg, String path) throws Exception {
        return XPathFactory.newInstance().newXPath().evaluate(path, svg);
    }

    /** Returns each bar as LEFT+WIDTH. */
    private static List<String> bars(Document svg, String path) throws Exception {
        return find(svg, "//" + path + "/@d")
                .replaceAll("M(\\d+)\\.0 [\\d.]+h(\\d+)\\.0", "$1+$2\n")
                .lines()
                .toList();
    }

    private static String schedule(long at, String settings) {
        return "{\"type\":\"schedule\",\"at\":" + (ZERO + at * MS) + ",\"settings\":\"" + settings + "\"}\n";
    }

    private static String chunk(String peer, long start, long end) {
        return about("chunk", peer) + times(start, end) + "}\n";
    }

    private static String pull(String peer, long announced, long start, long end, String more) {
        return about("pull", peer) + ",\"announced\":" + (ZERO + announced * MS) + times(start, end) + more + "}\n";
    }

    private static String about(String type, String peer) {
        return "{\"type\":\"" + type + "\",\"peer\":\"" + peer + "\",\"stream\":\"s\",\"sequence\":1,\"bytes\":1024";
    }

    private static String times(long start, long end) {
        return ",\"start\":" + (ZERO + start * MS) + ",\"end\":" + (ZERO + end * MS);
    }
}
