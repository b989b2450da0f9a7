package io.tidegate.tests.security;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Subscription;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Callers that lack the key, or have only a recording of one that had it. */
class StrangerTest {
    private static final String KEY = "the listener's own key";

    @RegisterExtension
    final Rig rig = new Rig(Route.SOCKET_TCP);

    private final List<Note> received = new CopyOnWriteArrayList<>();
    private String keyed;
    private ConnectionManager listener;
    private Contact contact;

    record Note(String text) {}

    @BeforeEach
    void listen() throws IOException {
        keyed = "key-file=" + Files.writeString(rig.file("key"), KEY);
        listener = rig.manager(keyed);
        listener.subscribe("in", Note.class).onEvent(note -> received.add(note));
        listener.publish("out", Note.class, AttrList.parse("retain=1")).submit(new Note("private"));
        listener.serve("echo", Note.class, Note.class, note -> note);
        contact = listener.listen();
    }

    @Test
    void aListenerIsOnLoopbackUnlessToldOtherwise() {
        assertThat(contact.attributes().get(Key.text("address").list()))
                .singleElement()
                .asString()
                .startsWith("127.0.0.1:");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void everyWayInNeedsTheKey(boolean hasAnotherKey) throws IOException {
        String settings = hasAnotherKey ? "key-file=" + Files.writeString(rig.file("other"), "a guess") : "auth=none";
        Map<String, Consumer<ConnectionManager>> ways = Map.of(
                "subscribe",
                cm -> cm.subscribe("out", Note.class).from(contact).open().next(PATIENCE),
                "publish",
                cm -> cm.publish("in", Note.class).connect(contact),
                "statistics",
                cm -> cm.statistics(contact),
                "streams",
                cm -> cm.streams(contact),
                "request",
                cm -> cm.requester(contact, "echo", Note.class, Note.class)
                        .request(new Note("hello"), PATIENCE)
                        .join());

        ways.forEach((way, use) -> assertThatThrownBy(() -> use.accept(rig.manager(settings)), way)
                .hasMessageContaining(hasAnotherKey ? "has a different key" : "requires a key"));

        assertThat(listener.connections()).isEmpty();
        ways.values().forEach(use -> use.accept(rig.manager(keyed)));
    }

    @Test
    void aRecordedDiallerIsRefusedAndLearnsNothing() throws IOException {
        byte[] recording = record().fromDialler.toByteArray();
        assertThat(new String(recording, ISO_8859_1)).contains("pay once").doesNotContain(KEY);

        try (Socket again = Tap.call(contact)) {
            again.getOutputStream().write(recording);
            assertThat(again.getInputStream().readNBytes(Tap.GREETING)).hasSize(Tap.GREETING);
            assertThat(again.getInputStream().readNBytes(Tap.PROOF)).isEqualTo(new byte[Tap.PROOF]);
            assertThat(isClosed(again)).isTrue();
        }

        assertThat(received).containsExactly(new Note("pay once"));
    }

    @Test
    void aRecordedListenerIsRefused() throws IOException {
        byte[] recording = record().fromListener.toByteArray();
        ConnectionManager dialler = rig.manager(keyed);

        try (var impostor = Tap.server()) {
            var dial = CompletableFuture.runAsync(() -> dialler.connect(Tap.contactOf(impostor)));
            try (Socket caller = impostor.accept()) {
                caller.getOutputStream().write(recording);
                assertThatThrownBy(() -> dial.get(PATIENCE.toSeconds(), TimeUnit.SECONDS))
                        .hasMessageContaining("the listener has a different key");
            }
        }
    }

    /** The run on the old port has the key and the stream, so only its identity tells it from the one that is meant. */
    @Test
    void aStaleContactFileIsWaitedOutThoughAnotherRunHasItsPort() throws IOException {
        Path file = rig.file("sim.contact");
        Subscription<Note> notes;
        try (var oldPort = new Tap(contact)) {
            AttrList stale = oldPort.contact().attributes().with("run", "ab".repeat(16));
            Files.writeString(file, Contact.of(stale).toString());
            ConnectionManager reader = rig.manager(keyed);
            var subscribed = CompletableFuture.supplyAsync(() ->
                    reader.subscribe("out", Note.class).from(Contact.of(file)).open());
            patiently().until(() -> oldPort.fromListener.size() >= Tap.GREETING);

            ConnectionManager writer = rig.manager(keyed);
            writer.publish("out", Note.class, AttrList.parse("retain=1")).submit(new Note("current"));
            writer.listen(AttrList.parse("contact-file=" + file));
            notes = subscribed.join();
        }

        assertThat(notes.next(PATIENCE)).isEqualTo(new Note("current"));
        assertThat(listener.connections()).isEmpty();
    }

    private Tap record() throws IOException {
        try (var tap = new Tap(contact);
                var sender = ConnectionManager.open(rig.route.settings(keyed))) {
            var notes = sender.publish("in", Note.class);
            notes.connect(tap.contact());
            notes.awaitHandled(notes.submit(new Note("pay once")), PATIENCE);
            return tap;
        }
    }

    /** A socket that is closed with bytes unread is reset. */
    private static boolean isClosed(Socket socket) throws IOException {
        try {
            return socket.getInputStream().read() < 0;
        } catch (SocketException reset) {
            return true;
        }
    }
}
