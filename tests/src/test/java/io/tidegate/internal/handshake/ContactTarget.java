package io.tidegate.internal.handshake;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.Contact;
import io.tidegate.attr.AttrException;
import io.tidegate.tests.fuzz.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Contacts, as text and as the content of a file. None is ever dialled, nor opened if it names a file. */
public final class ContactTarget implements Target {
    private final Path file;

    public ContactTarget() throws IOException {
        file = Files.createTempFile("tidegate", ".contact");
    }

    @Override
    public List<byte[]> seeds() {
        String run = "5f0c2b9e41d7a3c8906e1f24b7d5a083";
        return Target.utf8(
                "localhost:7000",
                "[::1]:7000\r\n",
                "unix:/run/sim.sock",
                "tidegate:1+run=" + run + "+host=n%C3%A9+address=127.0.0.1:7000+address=unix:/a%20b+later=1",
                "\ufeff{\"tidegate-contact\":1,\"address\":[\"127.0.0.1:7000\"],\"run\":\"" + run
                        + "\",\"host\":\"node7\",\"later\":[null,{}]}");
    }

    @Override
    public boolean take(byte[] input) throws IOException {
        Contact parsed = parse(Target.text(input));
        if (parsed != null && parsed.file().isEmpty()) {
            assertSound(parsed);
        }
        Files.write(file, input);
        try {
            assertSound(ContactFile.read(file));
            return true;
        } catch (OpenFailure refused) {
            Target.assertPrintable(refused.reason());
            return false;
        }
    }

    @Override
    public void close() throws IOException {
        Files.delete(file);
    }

    private static void assertSound(Contact contact) {
        assertThat(contact.file()).isEmpty();
        assertThat(Contact.parse(contact.toString())).isEqualTo(contact);
        Target.assertPrintable(contact.toString());
    }

    private static Contact parse(String text) {
        try {
            return Contact.parse(text);
        } catch (AttrException refused) {
            return null;
        }
    }
}
