package io.tidegate.tests.project;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.tests.support.Child;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * In a guide, a {@code java} block is a whole source file. A {@code console} block holds commands, each after "$ ", and
 * what they print on standard output.
 */
class GuidesTest {
    private static final Path GUIDES = Path.of(System.getProperty("tidegate.root"), "docs", "guides");
    private static final String CLASS_PATH = System.getProperty("java.class.path");
    private static final Pattern PUBLIC_TYPE =
            Pattern.compile("(?m)^public (?:\\w+ )*?(?:class|record|interface|enum) (\\w+)");
    private static final String PROMPT = "$ ";

    @Test
    void everyProgramCompiles(@TempDir Path folder) throws IOException {
        List<String> sources = new ArrayList<>();
        try (Stream<Path> files = Files.list(GUIDES)) {
            for (Path guide :
                    files.filter(file -> file.toString().endsWith(".md")).toList()) {
                // A package for each guide lets two of them use one class name.
                String name = guide.getFileName().toString().replaceAll("\\W", "_");
                Path own = Files.createDirectory(folder.resolve(name));
                for (String program : blocks(guide, "java")) {
                    String source = program.startsWith("package ") ? program : "package " + name + "; " + program;
                    sources.add(Files.writeString(own.resolve(fileName(guide, program)), source)
                            .toString());
                }
            }
        }
        String[] arguments = Stream.concat(Stream.of("-proc:none", "-cp", CLASS_PATH), sources.stream())
                .toArray(String[]::new);
        var errors = new ByteArrayOutputStream();

        int status = ToolProvider.getSystemJavaCompiler().run(null, null, errors, arguments);

        assertThat(status).as(errors.toString(UTF_8)).isZero();
    }

    @Tag("long")
    @ParameterizedTest
    @ValueSource(
            strings = {"publish-and-subscribe.md", "never-lose-an-event.md", "stage-a-simulation.md", "coming-from.md"})
    void theCommandsPrintWhatTheGuideShows(String page, @TempDir Path folder) throws IOException {
        Path guide = GUIDES.resolve(page);
        for (String program : blocks(guide, "java")) {
            Files.writeString(folder.resolve(fileName(guide, program)), program);
        }
        String path = Path.of(System.getProperty("java.home"), "bin") + File.pathSeparator + System.getenv("PATH");
        List<String> transcripts = blocks(guide, "console");
        assertThat(transcripts).isNotEmpty();

        for (String transcript : transcripts) {
            try (Child shell = Child.command("bash", "-ec", script(transcript))
                    .env("CLASSPATH", CLASS_PATH)
                    .env("PATH", path)
                    .in(folder)
                    .start()) {
                assertThat(shell.awaitSuccess().out().lines())
                        .as("%s", shell)
                        .containsExactlyElementsOf(transcript
                                .lines()
                                .filter(line -> !line.startsWith(PROMPT))
                                .toList());
            }
        }
    }

    /** Returns a script of the commands, which also fails if one in the background does. */
    private static String script(String transcript) {
        return transcript
                .lines()
                .filter(line -> line.startsWith(PROMPT))
                .map(line -> line.substring(PROMPT.length()))
                .map(command -> command.endsWith("&") ? command + " started+=($!)" : command)
                .collect(Collectors.joining(
                        "\n",
                        "tidegate() { java io.tidegate.cli.Main \"$@\"; }\n",
                        "\nfor pid in \"${started[@]}\"; do wait \"$pid\"; done"));
    }

    private static List<String> blocks(Path guide, String language) throws IOException {
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(Files.readString(guide))
                .results()
                .map(found -> found.group(1))
                .toList();
    }

    private static String fileName(Path guide, String program) {
        Matcher type = PUBLIC_TYPE.matcher(program);
        assertThat(type.find())
                .as("a whole source file, with a public type, in %s:%n%s", guide.getFileName(), program)
                .isTrue();
        return type.group(1) + ".java";
    }
}
