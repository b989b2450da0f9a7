package io.tidegate.tests.stage;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.tests.cli.CommandFixture;
import io.tidegate.tests.support.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.awaitility.Awaitility;

/** Senders and receivers in a fresh folder. Files arrive in {@code out}. The test's thread owns it. */
abstract class StageFixture extends CommandFixture {
    static final int MIB = 1 << 20;

    /** Takes root's powers away, where the tests have them, so that permission bits apply. */
    static final String UNPRIVILEGED =
            "$([ $(id -u) = 0 ] && echo setpriv --bounding-set=-dac_override,-dac_read_search,-fowner) ";

    Child receive(String options) {
        Child receiver = shell("exec " + UNPRIVILEGED + "tidegate stage receive out --contact-file contact " + options);
        receiver.awaitErr("waiting for");
        return receiver;
    }

    Child send(String arguments) {
        return shell("exec " + UNPRIVILEGED + "tidegate stage send --to contact " + arguments);
    }

    String run(String line) {
        return shell(line).awaitSuccess().out();
    }

    void random(String file, int bytes) {
        run("mkdir -p $(dirname " + file + ") && head -c " + bytes + " /dev/urandom >" + file);
    }

    /** Lists a tree's names, kinds, bits, times and contents, with every byte spelled in ASCII. */
    String describe(String tree) {
        return run("cd " + tree
                + " && { find . -printf '%p %y %m %T@ %l\\n'; find . -type f -exec cksum {} +; } | sort | cat -v");
    }

    List<Path> partials() throws IOException {
        try (Stream<Path> all = Files.list(folder.resolve("out"))) {
            return all.filter(path -> path.toString().endsWith(".part")).toList();
        }
    }

    /** Waits for this many partial files of over {@code bytes}. */
    void awaitPartials(int count, long bytes) {
        Awaitility.await()
                .atMost(Child.PATIENCE)
                .pollInterval(Duration.ofMillis(10))
                .until(() -> partials().stream()
                                .filter(path -> path.toFile().length() > bytes)
                                .count()
                        == count);
    }

    static void assertIncomplete(Child sender, String... words) {
        assertThat(sender.awaitExit()).as("%s", sender).isEqualTo(1);
        assertThat(sender.err()).contains(words).contains("incomplete");
    }

    static long field(Child child, String name) {
        Matcher field = Pattern.compile("\"" + name + "\":(\\d+)").matcher(child.out());
        assertThat(field.find()).as("%s in %s", name, child).isTrue();
        return Long.parseLong(field.group(1));
    }
}
