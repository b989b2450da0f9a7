package io.tidegate.socket.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Connection;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import java.nio.file.Files;
import java.nio.file.Path;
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
    void aConnectionIsSharedOnlyByDialsWithTheSameTlsSettings() {
        Contact contact = listen(certified);
        ConnectionManager dialler = manager(PLAIN);

        assertThat(connect(dialler, contact, trusting)).isSameAs(connect(dialler, contact, trusting));
        assertFails(dialler, contact, trusting.with("tls.host", "node7"), "not for the host 'node7' but for 127.0.0.1");
        assertFails(dialler, contact, PLAIN, "the other end uses TLS, and this end does not");
    }

    @Test
    void aDiallerThatAsksForTlsTakesNoPlainConnectionOldOrNew() {
        Contact contact = listen(PLAIN);
        ConnectionManager dialler = manager(PLAIN);
        dialler.connect(contact);

        assertFails(dialler, contact, trusting, "the listener does not use TLS");
    }

    @Test
    void failuresEndTheDialAtOnce(@TempDir Path folder) throws Exception {
        Contact contact = listen(certified.merge(trusting));
        ConnectionManager dialler = manager(PLAIN);
        Path otherKey = Files.writeString(folder.resolve("key"), "another key, of which the listener knows nothing");

        assertFails(dialler, contact, trusting, "the listener requires a certificate");
        assertFails(dialler, contact, AttrList.parse("tls.trust=absent.pem"), "there is no such file");
        assertFails(dialler, contact, new Authority(folder, "theirs").trusted(), "its issuer is CN=ours");
        ConnectionManager stranger = manager(AttrList.empty().with("key-file", otherKey.toString()));
        assertFails(stranger, contact, certified.merge(trusting), "different key");
    }

    @Test
    void aUnixSocketIsTakenForLocalhost(@TempDir Path folder) throws Exception {
        Contact contact = listen(authority.issue("localhost").asPem().with("address", "unix:" + folder.resolve("s")));

        assertThat(manager(trusting).connect(contact).transport()).isEqualTo("socket");
    }

    @Test
    void aListenerNeedsACertificate() {
        assertThatThrownBy(() -> listen(trusting)).hasMessageContaining("a listener needs tls.certificate");
    }

    private Contact listen(AttrList settings) {
        listener = manager(PLAIN);
        return listener.listen(settings);
    }

    /** Dials for a new stream, which has settings of its own. */
    private Connection connect(ConnectionManager dialler, Contact contact, AttrList settings) {
        String stream = "stream" + streams++;
        listener.subscribe(stream, Note.class).onEvent(note -> {});
        return dialler.publish(stream, Note.class, settings).connect(contact);
    }

    private ConnectionManager manager(AttrList settings) {
        managers.add(ConnectionManager.open(settings));
        return managers.get(managers.size() - 1);
    }

    /** A dial that was retried until its deadline would throw a subclass. */
    private void assertFails(ConnectionManager dialler, Contact contact, AttrList settings, String cause) {
        assertThatThrownBy(() -> connect(dialler, contact, settings))
                .isExactlyInstanceOf(TidegateException.class)
                .hasMessageContaining(cause);
    }
}
