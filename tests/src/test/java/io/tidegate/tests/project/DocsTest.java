package io.tidegate.tests.project;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.attr.Key;
import io.tidegate.internal.handshake.HandshakeKeys;
import io.tidegate.internal.settings.Keys;
import io.tidegate.schedule.Schedule;
import io.tidegate.spi.Connector;
import io.tidegate.spi.MemorySupplier;
import io.tidegate.spi.Plugin;
import io.tidegate.spi.Transport;
import io.tidegate.tests.support.Child;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DocsTest {
    private static final Path ROOT = Path.of(System.getProperty("tidegate.root"));

    private static List<String> find(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(found -> found.group(1))
                .toList();
    }

    /** Returns the names in the first column of the tables from a heading to the page's end. */
    private static Set<String> listed(String page, String from) throws IOException {
        String text = Files.readString(ROOT.resolve(page));
        return new TreeSet<>(find("(?m)^\\| `([^`]+)` \\|", text.substring(text.indexOf(from))));
    }

    private static Set<String> names(Stream<? extends List<? extends Key<?>>> keys) {
        return keys.flatMap(List::stream).map(Key::name).collect(Collectors.toCollection(TreeSet::new));
    }

    @Test
    void theAttributeReferenceListsExactlyTheDeclaredKeys() throws IOException {
        Stream<List<Key<?>>> ofPlugins = Stream.of(Connector.class, Transport.class, MemorySupplier.class)
                .<Plugin>flatMap(role -> ServiceLoader.load(role).stream().map(ServiceLoader.Provider::get))
                .filter(plugin -> !plugin.getClass().getName().startsWith("io.tidegate.tests."))
                .map(plugin -> List.copyOf(plugin.keys()));

        assertThat(listed("docs/reference/attributes.md", "## Connections"))
                .isEqualTo(names(Stream.concat(Stream.of(Keys.ALL, HandshakeKeys.ALL, Schedule.KEYS), ofPlugins)));
        assertThat(listed("docs/reference/evpath.md", "## Settings"))
                .isEqualTo(names(
                        Stream.of(io.tidegate.evpath.net.Keys.OF_LISTENER, io.tidegate.evpath.net.Keys.OF_BRIDGE)));
    }

    @Test
    void theReadmesFirstProgramCompilesAndRuns(@TempDir Path folder) throws IOException {
        Path source = Files.writeString(
                folder.resolve("First.java"),
                find("(?s)```java\n(.*?)```", Files.readString(ROOT.resolve("README.md")))
                        .get(0));
        String classPath = folder + File.pathSeparator + System.getProperty("java.class.path");
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();

        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-cp", classPath, source.toString()))
                .isZero();
        try (Child sub = Child.command(java, "-cp", classPath, "First", "sub")
                        .in(folder)
                        .start();
                Child pub = Child.command(java, "-cp", classPath, "First", "pub")
                        .in(folder)
                        .start()) {
            assertThat(sub.awaitSuccess().out()).matches("Reading\\[sensor=t1, at=\\S+, value=21.5]\n");
            pub.awaitSuccess();
        }
    }

    @Test
    void linksLeadSomewhereAndTheReadmeListsEveryPage() throws IOException {
        List<Path> pages =
                new ArrayList<>(Stream.of("README.md", "CHANGELOG.md", "CONTRIBUTING.md", "examples/README.md")
                        .map(ROOT::resolve)
                        .toList());
        try (Stream<Path> docs = Files.walk(ROOT.resolve("docs"))) {
            docs.filter(file -> file.toString().endsWith(".md")).forEach(pages::add);
        }
        String readme = Files.readString(pages.get(0));
        for (Path page : pages) {
            for (String link : find("]\\(([^)\\s:]+)\\)", Files.readString(page).replaceAll("(?s)```.*?```", ""))) {
                String[] parts = link.split("#");
                Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
                assertThat(target).as("%s in %s", link, page).exists();
                if (parts.length > 1) {
                    assertThat(find("(?m)^#+ (.*)", Files.readString(target)))
                            .map(heading -> heading.toLowerCase(Locale.ROOT)
                                    .replaceAll("[^\\w -]", "")
                                    .replace(' ', '-'))
                            .as("%s in %s", link, page)
                            .contains(parts[1]);
                }
            }
            if (page.startsWith(ROOT.resolve("docs"))) {
                assertThat(readme).contains("(" + ROOT.relativize(page) + ")");
            }
        }
    }
}
