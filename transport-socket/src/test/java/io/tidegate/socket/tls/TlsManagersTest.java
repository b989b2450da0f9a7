package io.tidegate.socket.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Connection;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** TLS between whole managers, on real sockets. */
class TlsManagersTest {
    private static final AttrList PLAIN = AttrList.empty();

    private static Authority authority;
    private static AttrList trusting;
    private static AttrList certified;

    private final List<ConnectionManager> managers = new ArrayList<>();
    private ConnectionManager listener;
    private int streams;

    record Note(int number) {}

    @BeforeAll
    static void issue(@TempDir Path folder) throws Exception {
        authority = new Authority(folder, "ours");
        trusting = authority.trusted();
        certified = authority.issue("127.0.0.1").asPem();
    }

    @AfterEach
    void close() {
        managers.forEach(ConnectionManager::close);
    }

    @Test
    void aDiallerNeedsTlsAndTheRightHostName() {
        Contact contact = listen(certified);
        ConnectionManager dialler = manager(trusting);

        assertThat(connect(dialler, contact)).isSameAs(connect(dialler, contact));
        assertFails(contact, trusting.with("tls.host", "node7"), "not for the host 'node7' but for 127.0.0.1");
        assertFails(contact, PLAIN, "the other end uses TLS, and this end does not");
    }

    @Test
    void tlsOnOneCallIsRefusedAsOtherConnectionsWouldStayPlain() {
        ConnectionManager plain = manager(PLAIN);

        assertThatThrownBy(() -> plain.listen(certified)).hasMessageContainingAll("whole manager", "tls.certificate");
        assertThatThrownBy(() -> plain.publish("s", Note.class, trusting)).hasMessageContaining("tls.trust");
        assertThatThrownBy(() -> plain.subscribe("s", Note.class, trusting)).hasMessageContaining("tls.trust");
    }

    @Test
    void aStrangerBehindAContactFileIsWaitedOut(@TempDir Path folder) {
        Path file = folder.resolve("contact");
        manager(PLAIN).listen(PLAIN.with("contact-file", file));

        assertThatThrownBy(
                        () -> manager(trusting.with("connect-timeout", "1s")).connect(Contact.parse(file.toString())))
                .isInstanceOf(DeadlineException.class);
    }

    @Test
    void aDiallerThatAsksForTlsTakesNoPlainConnection() {
        assertFails(listen(PLAIN), trusting, "the listener does not use TLS");
    }

    @Test
    void failuresEndTheDialAtOnce(@TempDir Path folder) throws Exception {
        Contact contact = listen(certified.merge(trusting));
        Path otherKey = Files.writeString(folder.resolve("key"), "another key, of which the listener knows nothing");

        assertFails(contact, trusting, "the listener requires a certificate");
        assertFails(contact, AttrList.parse("tls.trust=absent.pem"), "there is no such file");
        assertFails(contact, new Authority(folder, "theirs").trusted(), "its issuer is CN=ours");
        assertFails(contact, certified.merge(trusting).with("key-file", otherKey.toString()), "different key");
    }

    @Test
    void aUnixSocketIsTakenForLocalhost(@TempDir Path folder) throws Exception {
        Contact contact = listen(authority.issue("localhost").asPem().with("address", "unix:" + folder.resolve("s")));

        assertThat(manager(trusting).connect(contact).transport()).isEqualTo("socket");
    }

    @Test
    void twoContactsOfOnePublisherKeepTheirOwnConnections(@TempDir Path folder) {
        Contact first = listen(certified.with("contact-file", folder.resolve("c")));
        Contact second = Contact.parse(folder.resolve("c").toString());
        var notes = listener.publish("notes", Note.class);
        ConnectionManager dialler = manager(trusting);
        var before = List.of(dialler.connect(first), dialler.connect(second));

        dialler.subscribe("notes", Note.class).from(first).from(second).onEvent(note -> {});
        notes.awaitHandled(notes.submit(new Note(1)), Duration.ofSeconds(30));

        assertThat(before).doesNotHaveDuplicates().allMatch(Connection::isOpen);
    }

    @Test
    void aListenerNeedsACertificate() {
        assertThatThrownBy(() -> listen(trusting)).hasMessageContaining("a listener needs tls.certificate");
    }

    private Contact listen(AttrList settings) {
        listener = manager(settings);
        return listener.listen();
    }

    /** Dials for a new stream. */
    private Connection connect(ConnectionManager dialler, Contact contact) {
        String stream = "stream" + streams++;
        listener.subscribe(stream, Note.class).onEvent(note -> {});
        return dialler.publish(stream, Note.class).connect(contact);
    }

    private ConnectionManager manager(AttrList settings) {
        managers.add(ConnectionManager.open(settings));
        return managers.get(managers.size() - 1);
    }

    /** A dial that was retried until its deadline would throw a subclass. */
    private void assertFails(Contact contact, AttrList settings, String cause) {
        assertThatThrownBy(() -> connect(manager(settings), contact))
                .isExactlyInstanceOf(TidegateException.class)
                .hasMessageContaining(cause);
    }
}
