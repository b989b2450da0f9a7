package io.tidegate.internal.handshake;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Contact;
import io.tidegate.internal.file.OwnedFile;
import io.tidegate.internal.handshake.OpenFailure.Kind;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ContactFileTest {
    private static final Contact CONTACT = Contact.parse("tidegate:1+run=1+address=a:1");

    private Path file;

    @BeforeEach
    void nameFile(@TempDir Path folder) {
        file = folder.resolve("sim.contact");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\ufeff{\r\n\"tidegate-contact\": 1,\r\n\"address\": [\"a:1\"], \"run\": \"1\"}\r\n",
                "{\"new thing\": [null, {}], \"tidegate-contact\": 1, \"address\": \"a:1\", \"run\": 1, \"host\": null}",
                "\ufefftidegate:1+run=1+address=a:1\r\n"
            })
    void aReaderIsTolerant(String text) throws Exception {
        assertThat(ContactFile.read(Files.writeString(file, text))).isEqualTo(CONTACT);
        String marked = text.startsWith("\ufeff") ? text : "\ufeff" + text;
        assertThat(ContactFile.read(Files.writeString(file, marked, UTF_16LE))).isEqualTo(CONTACT);
    }

    @Test
    void everyPrefixOfAFileIsWorthReadingAgain() throws Exception {
        OwnedFile written = ContactFile.write(file, CONTACT);
        String json = Files.readString(file).strip();
        written.close();
        for (int length = 0; length < json.length(); length++) {
            assertFails(json.substring(0, length), Kind.PASSING, "half-written");
        }
    }

    @Test
    void otherFilesAreRefusedWithTheCause() throws Exception {
        assertFails("time,value\n1,2\n", Kind.FINAL, "not a contact file");
        assertFails("{\"name\": \"x\"}", Kind.FINAL, "no \"tidegate-contact\" field");
        assertFails("{\"tidegate-contact\": 2}", Kind.FINAL, "version 2");
        assertFails("{\"tidegate-contact\": 1, \"address\": [[]]}", Kind.FINAL, "should hold text");
        assertFails("{".repeat(100_000), Kind.FINAL, "over 64 KiB");
    }

    @Test
    void dataIsNeverOverwritten() throws Exception {
        Files.writeString(file, "results");
        assertThatThrownBy(() -> ContactFile.write(file, CONTACT)).hasMessageContaining("not a contact file");
        assertThat(file).hasContent("results");
    }

    @Test
    void aLiveOwnersFileIsRefusedAndADeadOnesIsReplaced() throws Exception {
        Contact next = Contact.parse("tidegate:1+run=2+address=a:1");
        try (OwnedFile first = ContactFile.write(file, CONTACT)) {
            assertThatThrownBy(() -> ContactFile.write(file, next)).hasMessageContaining("still running");
            assertThat(ContactFile.read(file)).isEqualTo(CONTACT);
        }
        Files.writeString(file, CONTACT.toString());
        Files.createFile(file.resolveSibling(".sim.contact.lock"));

        try (OwnedFile second = ContactFile.write(file, next)) {
            assertThat(ContactFile.read(file)).isEqualTo(next);
        }

        assertThat(file.getParent()).isEmptyDirectory();
    }

    @Test
    void aRunRemovesOnlyWhatItWrote() throws Exception {
        try (OwnedFile written = ContactFile.write(file, CONTACT)) {
            Files.writeString(file, "results");
        }

        assertThat(file).hasContent("results");
    }

    @Test
    void theFileGoesWhenTheJvmEnds() throws Exception {
        Path nested = file.resolve("inner");
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String path = System.getProperty("java.class.path") + ":" + System.getProperty("jdk.module.path", "");
        Process child = new ProcessBuilder(java, "-cp", path, Forgetful.class.getName(), nested.toString())
                .redirectErrorStream(true)
                .start();
        try {
            assertThat(child.waitFor(60, TimeUnit.SECONDS)).isTrue();
            assertThat(child.getInputStream()).hasContent("true");
            assertThat(file).isEmptyDirectory();
        } finally {
            child.destroyForcibly();
        }
    }

    private void assertFails(String text, Kind kind, String cause) throws Exception {
        Files.writeString(file, text);
        assertThatThrownBy(() -> ContactFile.read(file), text)
                .hasMessageContaining(cause)
                .isInstanceOfSatisfying(
                        OpenFailure.class, e -> assertThat(e.kind()).isEqualTo(kind));
    }

    static final class Forgetful {
        public static void main(String[] args) {
            ContactFile.write(Path.of(args[0]), Contact.parse("tidegate:1+run=1+address=a:1"));
            System.out.print(Files.exists(Path.of(args[0])));
        }
    }
}
