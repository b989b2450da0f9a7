package io.tidegate.internal.handshake;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tidegate.ClosedException;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.internal.loop.Deadline;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OpenerTest extends OpenerFixture {
    @Test
    void theWireIsHandedOverUnregisteredAndUnread() throws Exception {
        var listener = new End();
        Opened dialled = new End()
                .dial(listener.listen())
                .thenApply(opened -> {
                    assertThat(opened.wire().channel().isRegistered()).isFalse();
                    try {
                        opened.wire().write(US_ASCII.encode("first"));
                    } catch (IOException e) {
                        throw new AssertionError(e);
                    }
                    return opened;
                })
                .get(30, SECONDS);
        Opened accepted = listener.next();
        ByteBuffer bytes = ByteBuffer.allocate(5);
        until(() -> accepted.wire().read(bytes) >= 0 && !bytes.hasRemaining());
        assertThat(bytes.array()).asString(US_ASCII).isEqualTo("first");
        assertThat(accepted.wire().channel().isRegistered()).isFalse();
        assertThat(dialled.dialler()).isTrue();
        assertThat(accepted.dialler()).isFalse();
    }

    @Test
    void moreDiallersThanMayBeUnfinishedAllConnect() throws Exception {
        var listener = new End();
        var dialler = new End();
        Contact contact = listener.listen();
        int count = Listener.MAX_UNFINISHED + 50;
        for (var dial :
                Stream.generate(() -> dialler.dial(contact)).limit(count).toList()) {
            assertThat(dial.get(60, SECONDS).transport()).isEqualTo("fast/near");
        }
        until(() -> listener.accepted.size() == count);
    }

    @Test
    void aDiallerMayStartBeforeTheFileIsWholeOrCurrent() throws Exception {
        Path file = folder.resolve("sim.contact");
        var stranger = new End("key-file=" + folder.resolve("other-key"));
        Contact stale = with(stranger.listen(), "run", "an-earlier-run");
        var dialler = new End();
        var dial = dialler.opener.dial(Contact.of(file), AttrList.empty(), Units.FOREVER);
        assertExpires(Contact.of(file), "does not exist");
        Files.writeString(file, "{\"tidegate-con");
        assertExpires(Contact.of(file), "half-written");
        Files.writeString(file, stale.toString());
        until(() -> !dialler.connector.channels.isEmpty() && dialler.connector.openChannels() == 0);
        assertExpires(Contact.of(file), "stale", "an-earlier-run");

        var listener = new End("contact-file=" + file);
        listener.listen();
        assertThat(dial.get(30, SECONDS).peer().id()).isEqualTo(listener.opener.id());
    }

    @Test
    void aSilentOldPortDoesNotHideANewContactFile() throws Exception {
        Path file = folder.resolve("sim.contact");
        try (var silent = server()) {
            Files.writeString(file, addressOf(silent));
            var dial = new End().opener.dial(Contact.of(file), AttrList.empty(), Duration.ofSeconds(9));
            try (var caller = silent.accept()) {
                new End("contact-file=" + file).listen();
                assertThat(dial.get(30, SECONDS).transport()).isEqualTo("fast/near");
                assertThat(caller.getInputStream().readAllBytes()).hasSize(Greeting.BYTES);
            }
        }
    }

    @Test
    void aStaleContactStringFailsAtOnce() {
        assertThat(refusal(new End().dial(with(new End().listen(), "run", "gone"))))
                .contains("stale");
    }

    @Test
    void deadSilentAndWrongAddressesAreSkipped() throws Exception {
        var listener = new End();
        Contact real = listener.listen();
        try (var silent = server()) {
            var addresses = List.of("dead:1", addressOf(silent), addressOf(new End().listen()), addressOf(real));
            var dialler = new End();
            var dial = dialler.opener.dial(with(real, "address", addresses), AttrList.empty(), Duration.ofSeconds(9));
            assertThat(dial.get(30, SECONDS).peer().id()).isEqualTo(listener.opener.id());
            until(() -> dialler.connector.openChannels() == 1);
        }
    }

    @Test
    void theDeadlineNamesTheStepTheAddressAndTheLastCause() throws Exception {
        try (var silent = server()) {
            assertExpires(
                    Contact.parse(addressOf(silent)),
                    addressOf(silent),
                    "200 ms",
                    "waiting for the listener's greeting");
        }
        assertExpires(Contact.parse("dead:1"), "dead:1", "Connection refused");
    }

    @Test
    void aStrangerIsQuoted() throws Exception {
        try (var stranger = server()) {
            var dial = new End().dial(Contact.parse(addressOf(stranger)));
            try (var caller = stranger.accept()) {
                caller.getOutputStream().write("220 hi\r\n".getBytes(US_ASCII));
                assertThat(refusal(dial)).contains("not Tidegate", "220 hi\\r\\n");
            }
        }
    }

    @Test
    void aWrongKeyFailsAtOnceAndIsLoggedOnce() {
        var listener = new End();
        Contact contact = listener.listen();
        var dialler = new End("key-file=" + folder.resolve("other-key"));
        for (int i = 0; i < 3; i++) {
            assertThat(refusal(dialler.dial(contact))).contains("different key", "other-key", "TIDEGATE_KEY");
        }
        listener.opener.close();
        assertThat(logged("different key")).hasSize(1);
        assertThat(listener.accepted).isEmpty();
    }

    @Test
    void aRedialOutlastsAListenerWithAnotherKey() throws Exception {
        var stranger = new End("key-file=" + folder.resolve("other-key"));
        String address = addressOf(stranger.listen());
        var dialler = new End();
        var dial = redial(dialler, Contact.parse(address), Units.FOREVER);
        until(() -> dialler.connector.channels.size() >= 3);
        stranger.opener.close();
        var listener = new End("address=" + address);
        listener.listen();

        assertThat(dial.get(30, SECONDS).peer().id()).isEqualTo(listener.opener.id());
        assertThat(logged("will keep dialling")).singleElement().asString().contains("different key");
    }

    @Test
    void aRedialGetsPastAnAddressThatRefusesIt() throws Exception {
        var listener = new End();
        var addresses = List.of(addressOf(new End("auth=none").listen()), addressOf(listener.listen()));

        var dial = redial(new End(), Contact.of(AttrList.empty().with("address", addresses)), PATIENCE);

        assertThat(dial.get(60, SECONDS).peer().id()).isEqualTo(listener.opener.id());
    }

    @Test
    void aRedialThatGivesUpNamesTheRefusal() {
        var dialler = new End();
        Map.of(
                        new End("key-file=" + folder.resolve("other-key")).listen(),
                        "different key",
                        with(new End().listen(), "run", "gone"),
                        "stale")
                .forEach((contact, cause) -> await().atMost(PATIENCE)
                        .untilAsserted(() -> assertThat(failureOf(redial(dialler, contact, Duration.ofMillis(200))))
                                .isInstanceOf(DeadlineException.class)
                                .hasMessageContainingAll(cause, "redial-timeout")));
    }

    @Test
    void aRedialWithNoTimeLeftNamesTheWholeTimeoutAndTheLastCause() {
        var dialler = new End();
        Contact contact = new End("key-file=" + folder.resolve("other-key")).listen();
        assertThat(refusal(dialler.dial(contact))).contains("different key");
        Deadline spent = Deadline.after(Duration.ofMillis(150));
        until(() -> spent.remaining() == 0);

        assertThat(failureOf(dialler.opener.dial(contact, AttrList.empty(), spent, true)))
                .hasMessageContainingAll("within 150 ms", "different key")
                .hasMessageNotContaining("still reading");
        dialler.opener.noteLoss(contact, "it fell silent");
        assertThat(failureOf(dialler.opener.dial(contact, AttrList.empty(), spent, true)))
                .hasMessageContaining("it fell silent");
    }

    @Test
    void aFullListenerNamesItsLimitUntilAConnectionCloses() throws Exception {
        var listener = new End("connection-limit=2");
        Contact contact = listener.listen();
        var dialler = new End();
        dialler.connect(contact);
        dialler.connect(contact);

        assertThat(refusal(dialler.dial(contact))).contains("connection-limit of 2");
        until(() -> logged("connection-limit of 2").size() == 1);
        var waiting = redial(dialler, contact, PATIENCE);
        listener.next().discard();
        assertThat(waiting.get(60, SECONDS).peer().id()).isEqualTo(listener.opener.id());
        assertThat(refusal(dialler.dial(contact))).contains("connection-limit of 2");
    }

    @Test
    void peersKnowAManagerByItsNameOrElseByItsProcess() throws Exception {
        var listener = new End("name=sim/rank-7");

        assertThat(new End().connect(listener.listen()).peer().name()).isEqualTo("sim/rank-7");
        assertThat(listener.next().peer().name())
                .startsWith(ProcessHandle.current().pid() + "@");
        assertThatThrownBy(() -> new End("name=7@host"))
                .isInstanceOf(AttrException.class)
                .hasMessageContaining("not a manager name");
    }

    private static CompletableFuture<Opened> redial(End dialler, Contact contact, Duration timeout) {
        return dialler.opener.dial(contact, AttrList.empty(), Deadline.after(timeout), true);
    }

    @Test
    void aHomeKeyThatOthersCanReadIsWarnedOf() throws IOException {
        Map<String, String> environment = Map.of("HOME", folder.toString());
        new Keyring(environment).keyFor(AttrList.empty());
        new Keyring(environment).keyFor(AttrList.empty());
        assertThat(logged("chmod")).isEmpty();

        Path key = folder.resolve(".tidegate/key");
        Files.setPosixFilePermissions(key, PosixFilePermissions.fromString("rw-r--r--"));
        Files.setPosixFilePermissions(key.getParent(), PosixFilePermissions.fromString("rwxr-xr-x"));
        new Keyring(environment).keyFor(AttrList.empty());
        assertThat(logged("chmod 600 " + key)).hasSize(1);
    }

    @Test
    void authNoneWorksOnlyIfBothEndsSetIt() throws Exception {
        Contact open = new End("auth=none").listen();
        assertThat(new End("auth=none").connect(open).transport()).isEqualTo("fast/near");
        assertThat(refusal(new End().dial(open))).contains("the listener has auth=none");
        assertThat(refusal(new End("auth=none").dial(new End().listen()))).contains("the listener requires a key");
        until(() -> logged("auth=none at both ends").size() == 2);
    }

    @Test
    void anotherHostsLoopbackContactFailsAtOnceUnlessItReallyAnswers() throws Exception {
        Contact elsewhere = with(new End().listen(), "host", "another-host");
        assertThat(refusal(new End().dial(with(elsewhere, "address", "dead:1"))))
                .contains("another-host", "address=0.0.0.0:0");
        assertThat(new End().connect(elsewhere).transport()).isEqualTo("fast/near");
    }

    @Test
    void advertisedAddressesReplaceTheBoundOnesAndBorrowThePort() throws Exception {
        Contact contact = new End("advertise=gateway|spare:7000").listen();
        List<String> addresses = contact.attributes().get(ContactFile.ADDRESS);
        assertThat(addresses).hasSize(2).endsWith("spare:7000");
        assertThat(addresses.get(0)).matches("gateway:[0-9]+");
        assertThat(new End().connect(Contact.parse(addresses.get(0))).transport())
                .isEqualTo("fast/near");
    }

    @Test
    void cancellingWhileAPluginWorksLeaksNothing() {
        var listener = new End();
        var dialler = new End();
        var entered = new CompletableFuture<Void>();
        var proceed = new CompletableFuture<Void>().orTimeout(30, SECONDS);
        dialler.fast.onAttach = provider -> {
            entered.complete(null);
            proceed.join();
        };
        var dial = dialler.dial(listener.listen());
        until(entered::isDone);
        assertThat(listener.fast.live).hasValue(1);
        dial.cancel(false);
        until(() -> dialler.connector.openChannels() + listener.connector.openChannels() == 0);
        proceed.complete(null);
        until(() -> dialler.fast.live.get() + listener.fast.live.get() == 0);
        assertThat(listener.accepted).isEmpty();
    }

    @Test
    void silentCallersAreBoundedAndLockNobodyOut() throws Exception {
        var listener = new End();
        Contact contact = listener.listen();
        List<Socket> crowd = new ArrayList<>();
        try {
            for (int i = 0; i < Listener.MAX_UNFINISHED + 20; i++) {
                crowd.add(new Socket());
                crowd.get(i).connect(LoopbackConnector.socketAddress(addressOf(contact)));
            }
            assertThat(new End().connect(contact).transport()).isEqualTo("fast/near");
            assertThat(listener.connector.openChannels()).isLessThanOrEqualTo(Listener.MAX_UNFINISHED + 1);
        } finally {
            crowd.forEach(Faults::close);
        }
    }

    @Test
    void aSilentCallerIsDroppedInTime() throws Exception {
        try (var caller = new Socket()) {
            caller.connect(LoopbackConnector.socketAddress(addressOf(new End("connect-timeout=1s").listen())));
            caller.setSoTimeout(9_000);
            assertThat(caller.getInputStream().readAllBytes()).hasSize(Greeting.BYTES);
        }
    }

    @Test
    void stoppingFreesThePortAndRemovesTheFile() {
        Path file = folder.resolve("deep/er/sim.contact");
        var first = new End("contact-file=" + file);
        String address = addressOf(first.listen());
        var second = new End("address=" + address);
        assertThat(file).exists();
        assertThatThrownBy(first::listen).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(second::listen).isInstanceOf(TidegateException.class).hasMessageContaining(address);
        first.opener.stopListening();
        assertThat(file.getParent()).isEmptyDirectory();
        assertThat(addressOf(second.listen())).isEqualTo(address);
    }

    @Test
    void closingFailsDialsAndEndsTheThreads() {
        var before = Thread.getAllStackTraces().keySet();
        var end = new End();
        var dial = end.opener.dial(Contact.parse("dead:1"), AttrList.empty(), Units.FOREVER);
        end.opener.close();
        assertThat(failureOf(dial)).isInstanceOf(ClosedException.class);
        assertThat(failureOf(end.dial(Contact.parse("dead:1")))).isInstanceOf(ClosedException.class);
        assertThatThrownBy(end::listen).isInstanceOf(ClosedException.class);
        until(() -> Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !before.contains(thread))
                .noneMatch(thread -> thread.getName().startsWith("tidegate-open")));
    }

    @Test
    void whatIsNoContactFailsAtOnce() {
        assertThat(refusal(new End().dial(Contact.of(folder)))).contains("it is a folder");
        assertThat(refusal(new End().dial(Contact.parse("unix:/nowhere")))).contains("no installed connector");
    }

    /** Repeats the dial, since on a busy machine a short deadline can pass before the step that is expected. */
    private void assertExpires(Contact contact, String... causes) {
        Opener opener = new End().opener;
        await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .untilAsserted(
                        () -> assertThat(failureOf(opener.dial(contact, AttrList.empty(), Duration.ofMillis(200))))
                                .isInstanceOf(DeadlineException.class)
                                .hasMessageContainingAll(causes));
    }

    private static Contact with(Contact contact, String name, Object value) {
        return Contact.of(contact.attributes().with(name, value));
    }

    private static ServerSocket server() throws IOException {
        var server = new ServerSocket(0, 256, InetAddress.getByName("127.0.0.1"));
        server.setSoTimeout(30_000);
        return server;
    }

    private static String addressOf(ServerSocket server) {
        return LoopbackConnector.text(server.getLocalSocketAddress());
    }

    private static String addressOf(Contact contact) {
        return contact.attributes().get(ContactFile.ADDRESS).get(0);
    }
}
