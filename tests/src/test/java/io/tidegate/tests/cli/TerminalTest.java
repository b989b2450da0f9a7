package io.tidegate.tests.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.tests.support.Child;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("long")
@Timeout(180)
class TerminalTest extends CommandFixture {
    @ParameterizedTest
    @ValueSource(strings = {"", "--csv"})
    void anEventCannotSteerTheTerminal(String option) throws IOException {
        String escaped = "é\\u001b[2J\\u009b\\u202e\\udb40\\udc41";
        write("in.jsonl", "{\"a\":\"" + escaped + "\"}\n");
        Child sub = shell("script -qefc 'tidegate sub s --contact-file c " + option + "' /dev/null");
        assertSucceeds(tidegate("pub s in.jsonl --to c"));
        sub.awaitSuccess();

        assertThat(sub.out()).containsIgnoringCase('"' + escaped + '"').doesNotContain("\033");
    }
}
