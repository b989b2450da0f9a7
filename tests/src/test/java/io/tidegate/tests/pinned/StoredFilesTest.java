package io.tidegate.tests.pinned;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.LogReader;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.cli.Main;
import io.tidegate.tests.support.Child;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** If one of these fails, mend the product: users have these very files. */
class StoredFilesTest {
    private static final Path FOLDER =
            Path.of(System.getProperty("tidegate.root"), "tests/src/test/resources/pinned/1");

    record Entry(String sensor, double value, Block samples) {}

    @Test
    void theContactStringIsReadAndWrittenAsItWas() throws IOException {
        String text = Files.readString(FOLDER.resolve("contact.txt")).strip();

        assertRecordedContact(Contact.parse(text));
        assertThat(Contact.parse(text)).hasToString(text);
    }

    @Test
    void theContactFileIsRead() throws ReflectiveOperationException {
        // The API reads a contact file only to dial it, and these addresses must not be dialled.
        Method read =
                Class.forName("io.tidegate.internal.handshake.ContactFile").getDeclaredMethod("read", Path.class);
        read.setAccessible(true);

        assertRecordedContact((Contact) read.invoke(null, FOLDER.resolve("contact.json")));
    }

    @Test
    void theLogIsReadAndContinuedWithItsPlaces(@TempDir Path folder) throws IOException {
        try (Stream<Path> files = Files.list(FOLDER.resolve("log"))) {
            for (Path file : files.toList()) {
                Files.copy(file, folder.resolve(file.getFileName()));
            }
        }
        try (ConnectionManager manager = ConnectionManager.open();
                LogReader<Entry> log = manager.readLog(folder, Entry.class)) {
            assertThat(log.next()).isEqualTo(new Entry("Zürich", Double.NaN, null));
            assertThat(log.attributes()).isEqualTo(AttrList.parse("unit=celsius"));
            assertThat(log.time())
                    .isBetween(Instant.parse("2026-12-31T00:00:00Z"), Instant.parse("2027-01-01T00:00:00Z"));
            assertThat(log.next().samples().getLong(4088)).isEqualTo(42);
            assertThat(log.next()).isEqualTo(new Entry("Bern", -0.25, null));
            assertThat(List.of(log.sequence(), log.missed(), log.restarted())).containsExactly(3L, 7L, true);
            assertThat(log.next()).isNull();

            Publication<Entry> entries =
                    manager.publish("readings", Entry.class, AttrList.empty().with("log", folder));
            assertThat(entries.submit(new Entry("Chur", 1, null))).isEqualTo(4);
            Subscription<Entry> archive = manager.subscribe(
                            "readings", Entry.class, AttrList.parse("subscriber=archive"))
                    .where("sensor != 'x'")
                    .open();
            assertThat(archive.next(Child.PATIENCE).sensor()).isEqualTo("probe");
        }
    }

    @Test
    void theTraceIsDrawn(@TempDir Path folder) throws IOException {
        Path picture = folder.resolve("timeline.svg");
        String trace = FOLDER.resolve("trace.jsonl").toString();
        try (Child timeline = Child.java(Main.class, "timeline", trace, "-o", picture.toString())
                .start()) {
            assertThat(timeline.awaitSuccess().err()).doesNotContain("tidegate:");
        }

        assertThat(Files.readString(picture))
                .contains(
                        ">5408@node7<", ">pull.period=100ms, pull.windows=0ms..20ms<", "since 2026-12-25T16:51:00.986Z")
                .contains(">48 KiB<", ">168.52 ms<")
                .contains("class=\"windows\"", "class=\"waiting\"", "class=\"pulling\"", "class=\"held\"");
    }

    private static void assertRecordedContact(Contact contact) {
        AttrList fields = contact.attributes();
        assertThat(fields.get(Key.text("address").list())).containsExactly("192.0.2.7:7000", "[2001:db8::7]:7001");
        assertThat(fields.get(Key.text("run"))).isEqualTo("a0417271eba387def8ebeac3c3673490");
        assertThat(fields.get(Key.text("host"))).isEqualTo("node7");
    }
}
