package io.tidegate.tests.security;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Connection;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.tests.support.Inbox;
import io.tidegate.tests.support.Parcel;
import io.tidegate.tests.support.Relay;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import io.tidegate.tests.support.Shape;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Encryption with nothing but the key, and what a relay between the two ends can do to it. */
class EncryptionTest {
    private static final String SECRET = "the launch code is 0000";

    @RegisterExtension
    final Rig rig = new Rig(Route.SOCKET_TCP);

    private final List<Note> notes = new CopyOnWriteArrayList<>();

    record Note(String text) {}

    @ParameterizedTest
    @CsvSource({"auto, auto, true", "never, never, true", "always, auto, false", "never, always, false"})
    void oneEndsWishIsEnoughAndLoopbackNeedsNone(String dialler, String listener, boolean readable) throws IOException {
        try (var tap = new Tap(listen("encrypt=" + listener))) {
            var publication = rig.manager("encrypt=" + dialler).publish("notes", Note.class);
            publication.connect(tap.contact());

            publication.awaitHandled(publication.submit(new Note(SECRET)), PATIENCE);

            assertThat(notes).containsExactly(new Note(SECRET));
            assertThat(tap.fromDialler.toString(ISO_8859_1).contains(SECRET)).isEqualTo(readable);
            assertThat(tap.fromListener.toString(ISO_8859_1).contains("notes")).isEqualTo(readable);
        }
    }

    @Test
    void alwaysRulesOutFabricsAndCarriesEveryKindOfEvent() {
        ConnectionManager receiver = rig.manager(AttrList.parse("encrypt=always"));
        var inbox = new Inbox();
        receiver.subscribe("parcels", Parcel.class).onEvent(inbox);
        var pair = new Rig.Pair(rig.route, rig.manager(AttrList.empty()), receiver, rig.listen(receiver));
        var parcels = pair.publish("parcels", Parcel.class);

        parcels.awaitHandled(pair.submit(parcels, Shape.mixed(2)), PATIENCE);

        inbox.assertHolds(Shape.mixed(2));
    }

    @ParameterizedTest
    @ValueSource(strings = {"encrypt=always, transport=fabric", "encrypt=never, tls.host=node7"})
    void settingsThatContradictEachOtherAreRefused(String settings) {
        assertThatThrownBy(() -> ConnectionManager.open(AttrList.parse(settings)))
                .isInstanceOf(AttrException.class)
                .hasMessageContainingAll("encrypt", "cannot be used with");
    }

    @Test
    void twoDialsOfOneContactThatOverlapKeepOneConnection() {
        ConnectionManager receiver = rig.manager("encrypt=always");
        receiver.subscribe("notes*", Note.class).onEvent(note -> notes.add(note));
        Contact listener = rig.listen(receiver);
        Relay line = rig.relay();
        ConnectionManager sender = rig.manager("encrypt=always");
        // The second has the earlier deadline, so it cannot join the first.
        List<CompletableFuture<Connection>> dials = new ArrayList<>();
        for (String timeout : List.of("connect-timeout=100s", "connect-timeout=50s")) {
            var publication = sender.publish("notes" + dials.size(), Note.class, AttrList.parse(timeout));
            var dial = new CompletableFuture<Connection>();
            var thread = new Thread(() -> dial.complete(publication.connect(line.contact())));
            thread.start();
            patiently().until(() -> thread.getState() == Thread.State.TIMED_WAITING);
            dials.add(dial);
        }

        line.resume(listener);

        patiently().until(() -> dials.stream().allMatch(CompletableFuture::isDone));
        assertThat(dials.get(0).join()).isSameAs(dials.get(1).join());
    }

    @Test
    void aRelayThatHidesTheListenersWishGetsNoConnection() throws IOException {
        int wish = 14;
        try (var tap = new Tap(listen("encrypt=always"), (dialler, offset) -> offset == wish && !dialler ? 1 : 0)) {
            assertThatThrownBy(() -> rig.manager("connect-timeout=3s").connect(tap.contact()))
                    .isInstanceOf(TidegateException.class);

            assertThat(tap.fromDialler.size())
                    .as("a greeting and a proof, and no more")
                    .isLessThanOrEqualTo(96);
        }
    }

    @Test
    void aRelayThatAltersAByteEndsTheConnectionAndNothingWrongArrives() throws IOException {
        var altered = new CompletableFuture<Long>();
        try (var tap = new Tap(
                listen("encrypt=always"), (dialler, offset) -> dialler && offset == altered.getNow(-1L) ? 1 : 0)) {
            ConnectionManager sender = rig.manager("redial-timeout=0s");
            var publication = sender.publish("notes", Note.class);
            Connection connection = publication.connect(tap.contact());
            altered.complete(tap.fromDialler.size() + 2000L);

            publication.submit(new Note(SECRET.repeat(200)));

            patiently().until(() -> !connection.isOpen());
            assertThat(notes).isEmpty();
            assertThatThrownBy(() -> publication.awaitHandled(1, PATIENCE)).isInstanceOf(TidegateException.class);
        }
    }

    @Test
    void aRelayThatShowsItsOwnCertificateIsRefusedThoughItPassesTheProofOn() throws Exception {
        Contact listener = listen("encrypt=always");
        try (ServerSocket server = Tap.server()) {
            var relay = new FutureTask<>(() -> relayProofs(server, listener));
            new Thread(relay).start();

            assertThatThrownBy(() -> rig.manager("").connect(Tap.contactOf(server)))
                    .hasMessageContaining("tampered");

            assertThat(relay.get(PATIENCE.toSeconds(), TimeUnit.SECONDS))
                    .as("the listener's answer to the proof")
                    .isEqualTo(new byte[Tap.PROOF]);
        }
    }

    /** Passes the greetings on, speaks TLS with each end for itself, and passes the proofs on. */
    private static byte[] relayProofs(ServerSocket server, Contact listener) throws Exception {
        SSLContext own = relaysContext();
        try (Socket near = server.accept();
                Socket far = Tap.call(listener)) {
            far.getOutputStream().write(near.getInputStream().readNBytes(Tap.GREETING));
            near.getOutputStream().write(far.getInputStream().readNBytes(Tap.GREETING));
            try (var dialler = (SSLSocket) own.getSocketFactory().createSocket(near, null, false);
                    var onward = (SSLSocket) own.getSocketFactory().createSocket(far, "relay", 1, false)) {
                onward.getOutputStream().write(dialler.getInputStream().readNBytes(Tap.PROOF));
                byte[] answer = onward.getInputStream().readNBytes(Tap.PROOF);
                dialler.getOutputStream().write(answer);
                return answer;
            }
        }
    }

    private static SSLContext relaysContext() throws Exception {
        AttrList files = Route.SOCKET_TLS.settings("");
        char[] password = Files.readString(files.get(Key.path("tls.password-file")))
                .strip()
                .toCharArray();
        Path store = files.get(Key.path("tls.certificate"));
        var keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(KeyStore.getInstance(store.toFile(), password), password);
        TrustManager anyone = new X509TrustManager() {
            @Override
            public void checkClientTrusted(X509Certificate[] chain, String kind) {}

            @Override
            public void checkServerTrusted(X509Certificate[] chain, String kind) {}

            @Override
            public X509Certificate[] getAcceptedIssuers() {
                return new X509Certificate[0];
            }
        };
        SSLContext context = SSLContext.getInstance("TLSv1.3");
        context.init(keys.getKeyManagers(), new TrustManager[] {anyone}, null);
        return context;
    }

    private Contact listen(String settings) {
        ConnectionManager receiver = rig.manager(settings);
        receiver.subscribe("notes", Note.class).onEvent(note -> notes.add(note));
        return rig.listen(receiver);
    }
}
