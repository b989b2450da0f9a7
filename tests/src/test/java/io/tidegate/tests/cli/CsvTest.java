package io.tidegate.tests.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.tests.support.Child;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class CsvTest extends CommandFixture {
    @Test
    void aSpreadsheetsFileOnAPipeComesOutClean() throws IOException {
        write("in.csv", "\uFEFFid;value;note\r\n007;-1,234;=1+1\r\n;;\r\n08;2,5;\r\n");
        write("config.yaml", "transport: [socket]\npull:\n  concurrency: 2\n");
        Child sub = tidegate("sub s --contact-file c --csv --config config.yaml");
        assertSucceeds(shell("cat in.csv | tidegate pub s --to c"));
        assertSucceeds(sub);
        assertThat(sub.out()).isEqualTo("id,value,note\n007,-1.234,'=1+1\n08,2.5,\n");
    }

    @Test
    void anEventThatCsvCannotHoldFailsBothEnds() throws IOException {
        write("in.json", "[{\"a\":1},{\"a\":2,\"b\":3}]");
        Child sub = tidegate("sub s --contact-file c --csv");
        Child pub = tidegate("pub s in.json --to c --attrs redial-timeout=0s");
        assertFails(sub, 1, "event 2 has the field 'b'");
        assertThat(sub.out()).isEqualTo("a\n1\n");
        assertThat(pub.awaitExit()).as("%s", pub).isOne();
    }

    @Test
    void aSkippedTitleAndTextAmongNumbersAreEachReportedOnce() throws IOException {
        write("in.csv", "Title\na,b\nx,1\ny,(2)\nz,(3)\n");
        Child sub = tidegate("sub s --contact-file c");
        Child pub = tidegate("pub s in.csv --to c");
        pub.awaitSuccess();
        assertSucceeds(sub);
        assertThat(complaints(pub))
                .satisfiesExactly(
                        line -> assertThat(line).contains("line 2: taking this line for the header"),
                        line -> assertThat(line).contains("column 'b'", "'(2)' on line 4"));
    }

    @Tag("long")
    @Test
    void moreShapesThanAManagerHasFormatsComeOutAsTheyWentIn() throws IOException {
        String lines = IntStream.range(0, 66_000)
                .mapToObj(n -> "{\"data\":{\"k" + n + "\":[1,2.5,null]}}\n")
                .collect(Collectors.joining());
        write("in.jsonl", lines);
        Child sub = shell("tidegate sub s --contact-file c | cmp - in.jsonl");
        assertSucceeds(tidegate("pub s in.jsonl --to c"));
        assertSucceeds(sub);
    }

    @Test
    void aFileFromWindowsIsReadOnceItsEncodingIsNamed() throws IOException {
        Files.writeString(folder.resolve("in"), "item;n\r\ncafé 5 €;1\r\n", Charset.forName("windows-1252"));
        assertFails(tidegate("pub s in --contact-file c --encoding klingon"), 2, "--encoding", "klingon");
        Child refused = tidegate("pub s in --contact-file c --wait-for 0");
        assertThat(refused.awaitExit()).isEqualTo(2);
        assertThat(refused.err()).contains("in, line 2", "--encoding");

        Child pub = tidegate("pub s in --contact-file c --encoding windows-1252");
        Child sub = tidegate("sub s --from c");

        assertSucceeds(pub);
        assertSucceeds(sub);
        assertThat(sub.out()).isEqualTo("{\"item\":\"café 5 €\",\"n\":1}\n");
    }
}
