package io.tidegate.tests.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.tests.support.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** Runs shell lines in a fresh folder, with {@code tidegate} on the path. The test's thread owns it. */
public abstract class CommandFixture {
    static final Path ROOT = Path.of(System.getProperty("tidegate.root"));

    /** What a command says only because it, or its peer, was slow. */
    private static final Pattern SLOWNESS = Pattern.compile(
            "tidegate: (waiting for |still waiting for stream |\\w+ is still waiting: |the pull schedule is too narrow: )");

    @TempDir
    protected Path folder;

    private final List<Child> children = new ArrayList<>();

    /** Under {@code mvn verify} the jar is already there; otherwise the launcher builds it. */
    @BeforeAll
    protected static void build() {
        try (Child first =
                Child.command(ROOT.resolve("tidegate").toString(), "--version").start()) {
            assertThat(first.awaitExit(Duration.ofSeconds(170))).as("%s", first).isZero();
        }
    }

    @AfterEach
    protected void stopChildren() {
        children.forEach(Child::close);
    }

    /** Starts the command as the child itself, so that signals reach it. The shell splits the arguments. */
    protected Child tidegate(String arguments) {
        return shell("exec tidegate " + arguments);
    }

    protected Child shell(String line) {
        Child child = Child.command("sh", "-c", line)
                .env("PATH", ROOT + ":" + System.getenv("PATH"))
                .env("JAVA_HOME", System.getProperty("java.home"))
                .env("TIDEGATE_JAVA_OPTS", "-XX:TieredStopAtLevel=1")
                .env("TIDEGATE_ATTRS", null)
                .env("LC_ALL", "C")
                .in(folder)
                .start();
        children.add(child);
        return child;
    }

    protected String write(String file, String text) throws IOException {
        Files.writeString(folder.resolve(file), text);
        return text;
    }

    protected static String events(int count) {
        return IntStream.rangeClosed(1, count)
                .mapToObj(n -> "{\"n\":" + n + "}\n")
                .collect(Collectors.joining());
    }

    /** Returns what the command said on standard error, apart from what depends on the machine's speed. */
    protected static List<String> complaints(Child child) {
        return child.err()
                .lines()
                .filter(line -> !SLOWNESS.matcher(line).lookingAt())
                .toList();
    }

    static void assertSucceeds(Child child) {
        child.awaitSuccess();
        assertThat(complaints(child)).as("%s", child).isEmpty();
    }

    /** Asserts the status, and exactly one line about it, which rules out a stack trace. */
    protected static void assertFails(Child child, int status, String... words) {
        assertThat(child.awaitExit()).as("%s", child).isEqualTo(status);
        assertThat(complaints(child)).as("%s", child).hasSize(1);
        assertThat(complaints(child).get(0))
                .startsWith("tidegate: ")
                .contains(words)
                .doesNotContain("Exception", "internal error");
    }
}
