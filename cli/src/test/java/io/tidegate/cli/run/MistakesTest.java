package io.tidegate.cli.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.cli.base.InputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

/** Each file is refused with its line. The first process of each would leave a trace if it started. */
class MistakesTest {
    private static final String HEAD = """
            processes:
              first:
                command: [touch, $(dir)/started]
                publishes: a
              second:
            """;

    @TempDir
    Path folder;

    /** A bar is the end of a line, and the text goes under {@code second}, from line 6. */
    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            stones: {from: a}|cuont: 2 => 7 => unknown key 'cuont'; a process takes command, stones, count
            stones:|  - from: a|    wehre: n > 1 => 8 => unknown key 'wehre'
            stones: {from: b} => 6 => nobody publishes 'b'; the streams are a
            stones:|  - from: a|    to: b => 8 => nobody takes 'b'
            stones:|  - {from: [a, c], to: b}|  - {from: b, to: c} => 7 => cycle, which would never end: b -> c -> b
            command: [cat]|subscribes: a|publishes: a => 8 => cycle, which would never end: a -> a
            stones:|  - {from: a, to: b}|  - {from: a, to: b} => 8 => 'b' is the 'to' of two stones
            command: cat file|subscribes: a => 6 => a command is a list of arguments
            command: [cat file]|subscribes: a => 6 => give each argument as an item of its own
            command: [no-such-program]|subscribes: a => 6 => cannot run 'no-such-program'
            command: [A=1, cat]|subscribes: a => 6 => give variables in 'env'
            command: [echo, $(date)]|subscribes: a => 6 => For the text itself, write $$(date)
            command: [echo, $(contacts:b)]|subscribes: a => 6 => nobody publishes 'b'
            command: [tidegate, sub, b]|subscribes: a => 7 => does not name the stream 'a'
            subscribes: a => 5 => needs either 'command' or 'stones'
            stones: {from: a}|count: 0 => 7 => 'count' must be a whole number from 1
            stones: {from: a}|count: 2|count: 3 => 8 => 'count' is set twice
            stones: {from: a}|count: => 7 => 'count' has no value
            stones: {from: a}|count: 2|output: all.jsonl => 8 => put $(rank) in the name
            stones: {from: a}|attrs:|  queue: 1MiB|  peer-timout: 3s => 9 => did you mean 'peer-timeout'
            stones: {from: a}|attrs:|  queue: 1MiB|  pull: {period: soon} => 9 => pull.period
            stones: {from: a}|attrs: name=other => 7 => name is set by the workflow
            stones:|  - from: a|    subscription: memory.receive=1GiB => 8 => a setting of the whole manager
            stones:|  - from: a|    where: n = 1 => 8 => did you mean '=='
            stones:|  - from: a|    class: no.Such => 8 => there is no class no.Such
            stones:|  - from: a|    class: java.lang.Thread => 8 => must implement io.tidegate.stone.Operator
            stones: {from: a}|env: &self {A: *self} => 7 => 'A' must be one plain value
            stones: {from: a}|attrs: &self {a: *self} => 7 => nest more than 8
            stones: {from: a}|output: /dev/null/x => 7 => cannot write the file
            stones: {from: a}|srun: [--ntasks=2] => 7 => use 'count'
            stones: {from: a, to: b}|count: 2|attrs: log=logs => 8 => would have two writers
            stones:|  - from: a|    where: ! ok => 8 => YAML would drop this '!'
            stones: {from: a}|output: $(dir)/started => 7 => an argument of a command, and would be emptied
            stones: {from: a|count: 2 => 7 => bad YAML
            """)
    void aMistakeIsRefusedWithItsLineBeforeAnythingStarts(String text, int line, String cause) throws IOException {
        Path file = Files.writeString(
                folder.resolve("flow.yaml"), HEAD + text.replace('|', '\n').indent(4));
        var command = new RunCommand();
        new CommandLine(command).parseArgs(file.toString(), "--launcher", "local", "--folder", folder.toString());

        assertThatThrownBy(command::call)
                .isInstanceOf(InputException.class)
                .hasMessageStartingWith(file.toString())
                .hasMessageContaining("line " + line + ", column ")
                .hasMessageContaining(cause);
        assertThat(folder.toFile().list()).containsExactly("flow.yaml");
    }
}
