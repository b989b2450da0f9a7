package io.tidegate.tests.requests;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tidegate.Block;
import io.tidegate.ClosedException;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.DynamicEvent;
import io.tidegate.FormatException;
import io.tidegate.HandlerException;
import io.tidegate.PeerLostException;
import io.tidegate.Requester;
import io.tidegate.Task;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Child;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssertAlternative;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RequestTest {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final Duration BRIEF = Duration.ofMillis(200);
    private static final int MIB = 1 << 20;
    private static final AttrList SMALL = AttrList.parse("memory.send=16MiB, memory.receive=16MiB");

    record Note(String text) {}

    record Count(int text) {}

    record Load(Block bytes) {}

    private final ConnectionManager server = ConnectionManager.open(SMALL);
    private final ConnectionManager client = ConnectionManager.open(SMALL);
    private final Contact contact = server.listen();
    private final Requester<Note, Note> echo = client.requester(contact, "echo", Note.class, Note.class);
    private final List<String> executed = new CopyOnWriteArrayList<>();
    private final CountDownLatch gate = new CountDownLatch(1);

    @AfterEach
    void closeManagers() {
        gate.countDown();
        try (server) {
            client.close();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"socket", "fabric"})
    void eachRequestGetsItsOwnReplyInOrderOnOneConnection(String transport) {
        serveEcho(server);
        try (var manager =
                ConnectionManager.open(AttrList.parse("overflow=latest, queue=1KiB, transport=" + transport))) {
            var requester = manager.requester(contact, "echo", Note.class, Note.class);
            List<String> texts = IntStream.range(0, 1000).mapToObj(i -> "n" + i).toList();
            var replies = texts.stream()
                    .map(text -> requester.request(new Note(text), PATIENCE))
                    .toList();
            assertThat(replies.stream().map(reply -> got(reply).text())).containsExactlyElementsOf(texts);
            assertThat(executed).isEqualTo(texts);
            assertThat(manager.connections())
                    .singleElement()
                    .satisfies(one -> assertThat(one.transport()).startsWith(transport));
        }
    }

    @Test
    void aServiceThatAsksForConcurrencyRunsOneRequestersRequestsAtOnce() {
        var all = new CountDownLatch(50);
        server.serve("echo", Note.class, Note.class, 50, note -> {
            all.countDown();
            return all.await(30, SECONDS) ? note : null;
        });
        var replies = IntStream.range(0, 50).mapToObj(i -> ask("n" + i)).toList();
        for (int i = 0; i < replies.size(); i++) {
            assertThat(got(replies.get(i)).text()).isEqualTo("n" + i);
        }
    }

    @Test
    void aRequestBeyondTheConcurrencyWaitsAndClosingAnswersThoseThatRun() {
        Task service = server.serve("echo", Note.class, Note.class, 2, note -> {
            executed.add(note.text());
            gate.await();
            return note;
        });
        var running = List.of(ask("a"), ask("b"));
        await().atMost(PATIENCE).until(() -> executed.size() == 2);
        fails(echo.request(new Note("third"), BRIEF), DeadlineException.class);
        var closer = new Thread(service::close);
        closer.start();
        await().atMost(PATIENCE).until(() -> closer.getState() != Thread.State.RUNNABLE);
        gate.countDown();
        assertThat(running.stream().map(reply -> got(reply).text())).containsExactly("a", "b");
        await().atMost(PATIENCE).until(() -> !closer.isAlive());
        assertThat(executed).containsExactlyInAnyOrder("a", "b");
    }

    @Test
    void concurrentRepliesOvertakeASlowOneAndAnUnreadableOneFailsAlone() {
        server.serve("echo", Note.class, DynamicEvent.class, 8, note -> {
            if (note.text().equals("slow")) {
                gate.await();
            }
            return DynamicEvent.fromJson(
                    "{\"text\":" + (note.text().equals("bad") ? "[1]" : '"' + note.text() + '"') + "}");
        });
        var slow = ask("slow");
        var replies = IntStream.range(0, 200)
                .mapToObj(i -> ask(i % 3 == 0 ? "bad" : "n" + i))
                .toList();
        for (int i = 0; i < replies.size(); i++) {
            if (i % 3 == 0) {
                fails(replies.get(i), FormatException.class);
            } else {
                assertThat(got(replies.get(i)).text()).isEqualTo("n" + i);
            }
        }
        assertThat(slow).isNotDone();
        gate.countDown();
        assertThat(got(slow).text()).isEqualTo("slow");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 65})
    void aConcurrencyOutOfRangeIsRefused(int concurrency) {
        assertThatThrownBy(() -> server.serve("echo", Note.class, Note.class, concurrency, note -> note))
                .hasMessage("concurrency must be 1 to 64, not " + concurrency);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"overflow=latest, retain=5, queue=1KiB", "delivery=at-least-once, submit-timeout=0s, queue=1KiB"
            })
    void theManagersStreamSettingsNeitherDropNorRepeatRequests(String settings) {
        try (var serving = ConnectionManager.open(AttrList.parse(settings));
                var asking = ConnectionManager.open(AttrList.parse(settings))) {
            serveEcho(serving);
            var requester = asking.requester(serving.listen(), "echo", Note.class, Note.class);
            List<String> texts = IntStream.range(0, 300).mapToObj(i -> "n" + i).toList();
            var replies = texts.stream()
                    .map(text -> requester.request(new Note(text), PATIENCE))
                    .toList();
            assertThat(replies.stream().map(reply -> got(reply).text())).isEqualTo(texts);
            assertThat(executed).isEqualTo(texts);
        }
    }

    @Test
    void aRequestWaitsForItsServerUnlessItTimesOutFirst() {
        fails(echo.request(new Note("early"), BRIEF), DeadlineException.class).withMessageContaining("not sent");
        var patient = ask("patient");
        serveEcho(server);
        assertThat(got(patient).text()).isEqualTo("patient");
        assertThat(executed).containsExactly("patient");
    }

    @Test
    void anExceptionFailsOnlyItsOwnRequest() {
        serveEcho(server);
        var thrown = ask("throw");
        var empty = ask("null");
        assertThat(got(ask("fine")).text()).isEqualTo("fine");
        fails(thrown, HandlerException.class).withMessageContaining("IOException: disk full");
        fails(empty, HandlerException.class).withMessageContaining("the reply is null");
    }

    @Test
    void aRequestThatTimesOutInTheServersQueueIsNeverExecuted() {
        serveEcho(server);
        var first = stuckRequest();
        fails(echo.request(new Note("stale"), BRIEF), DeadlineException.class);
        gate.countDown();
        got(first);
        got(ask("fresh"));
        assertThat(executed).containsExactly("wait", "fresh");
    }

    @Test
    void closingARequesterWithdrawsWhatHasNotStartedAndLeavesNoStreams() {
        serveEcho(server);
        var first = stuckRequest();
        var second = ask("withdrawn");
        assertThat(client.streams(contact)).isNotEmpty();
        echo.close();
        fails(first, ClosedException.class);
        fails(second, ClosedException.class);
        fails(ask("after"), ClosedException.class);
        gate.countDown();
        await().atMost(PATIENCE).until(() -> client.streams(contact).isEmpty());
        assertThat(executed).containsExactly("wait");
    }

    @Test
    void closingTheManagerFailsOpenRequests() {
        var open = ask("nobody serves");
        client.close();
        fails(open, ClosedException.class);
    }

    @Test
    void aKilledServerFailsEveryOpenRequestAndItsSuccessorGetsOnlyNewOnes(@TempDir Path folder) {
        String file = folder.resolve("server.contact").toString();
        var requester = client.requester(Contact.parse(file), "echo", Note.class, Note.class);
        try (Child child = Child.java(StuckServer.class, file).start()) {
            var open = IntStream.range(0, 100)
                    .mapToObj(i -> requester.request(new Note("old"), Duration.ofHours(1)))
                    .toList();
            child.awaitOut("got old");
            child.kill();
            open.forEach(future -> fails(future, PeerLostException.class));
        }
        var fresh = requester.request(new Note("new"), PATIENCE);
        try (var successor = ConnectionManager.open()) {
            serveEcho(successor);
            successor.listen(AttrList.empty().with("contact-file", file));
            got(fresh);
        }
        assertThat(executed).containsExactly("new");
    }

    @Test
    void aConcurrentServiceThatClosesItselfStillAnswers() {
        var service = new AtomicReference<Task>();
        service.set(server.serve("echo", Note.class, Note.class, 4, note -> {
            service.get().close();
            return note;
        }));
        assertThat(got(ask("last")).text()).isEqualTo("last");
    }

    @Test
    void aServiceThatClosesItselfStillAnswersAndCanBeServedAgain() {
        var service = new AtomicReference<Task>();
        service.set(server.serve("echo", Note.class, Note.class, note -> {
            gate.await();
            service.get().close();
            return note;
        }));
        var last = ask("last");
        var unanswered = ask("unanswered");
        gate.countDown();
        assertThat(got(last).text()).isEqualTo("last");
        fails(unanswered, PeerLostException.class);
        serveEcho(server);
        got(ask("again"));
        assertThat(executed).containsExactly("again");
    }

    @Test
    void recordsThatCannotBeBridgedFailWithTheFieldsName() {
        serveEcho(server);
        var badRequest = client.requester(contact, "echo", Count.class, Note.class);
        var badReply = client.requester(contact, "echo", Note.class, Count.class);
        for (int i = 0; i < 50; i++) { // each opens new streams, whose refusal races with the server's report of it
            fails(badRequest.request(new Count(1), PATIENCE), FormatException.class)
                    .withMessageContaining("text");
            fails(badReply.request(new Note("a"), PATIENCE), FormatException.class)
                    .withMessageContaining("text");
        }
        await().atMost(PATIENCE).until(() -> client.streams(contact).isEmpty());
        assertThat(executed).isEmpty();
    }

    @Test
    void anUnreadableDynamicRequestFailsAlone() {
        serveEcho(server);
        var requester = client.requester(contact, "echo", DynamicEvent.class, DynamicEvent.class);
        var replies = IntStream.range(0, 200)
                .mapToObj(i -> DynamicEvent.fromJson(i % 50 == 7 ? "{\"text\":\"" + i + "\"}" : "{\"text\":[1]}"))
                .map(request -> requester.request(request, PATIENCE))
                .toList();
        for (int i = 0; i < replies.size(); i++) {
            if (i % 50 == 7) {
                assertThat(got(replies.get(i)).get("text")).isEqualTo("" + i);
            } else {
                fails(replies.get(i), FormatException.class);
            }
        }
    }

    @Test
    void anUnreadableDynamicReplyFailsAlone() {
        server.serve("echo", Note.class, DynamicEvent.class, note -> switch (note.text()) {
            case "throw" -> throw new IOException("disk full");
            case "bad" -> DynamicEvent.fromJson("{\"text\":[1]}");
            default -> DynamicEvent.fromJson("{\"text\":\"ok\"}");
        });
        var replies = List.of(ask("throw"), ask("bad"), ask("good"), ask("bad"));
        fails(replies.get(0), HandlerException.class);
        fails(replies.get(1), FormatException.class);
        assertThat(got(replies.get(2)).text()).isEqualTo("ok");
        fails(replies.get(3), FormatException.class);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void blocksTravelBothWaysAndAreFreedSoThatTheyOutnumberTheMemory(int concurrency) {
        server.serve("load", Load.class, Load.class, concurrency, load -> load);
        var requester = client.requester(contact, "load", Load.class, Load.class);
        for (int i = 0; i < 24; i++) {
            CompletableFuture<Load> reply;
            try (Block block = client.allocate(2 * MIB, PATIENCE)) {
                block.put(MIB, new int[] {i});
                reply = requester.request(new Load(block), PATIENCE);
            }
            try (Block block = got(reply).bytes()) {
                int[] read = {-1};
                block.get(MIB, read);
                assertThat(read).containsExactly(i);
            }
        }
    }

    @Test
    void lateRepliesAreFreed() {
        server.serve("load", Note.class, Load.class, note -> {
            executed.add(note.text());
            gate.await();
            return new Load(server.allocate(4 * MIB, PATIENCE));
        });
        var requester = client.requester(contact, "load", Note.class, Load.class);
        var unwanted = IntStream.range(0, 12)
                .mapToObj(i -> requester.request(new Note("late"), PATIENCE))
                .toList();
        var wanted = requester.request(new Note("wanted"), PATIENCE);
        await().atMost(PATIENCE).until(() -> !executed.isEmpty());
        unwanted.forEach(future -> future.cancel(false));
        gate.countDown();
        try (Block block = got(wanted).bytes()) {
            assertThat(block.length()).isEqualTo(4 * MIB);
        }
        assertThat(executed).hasSize(13);
    }

    @Test
    void aStoppedRequesterStallsNoOtherAndLeavesNothingWhenKilled() {
        server.serve("load", Note.class, Load.class, note -> {
            executed.add(note.text());
            gate.await();
            return new Load(server.allocate(4 * MIB, PATIENCE));
        });
        try (Child child = Child.java(GreedyRequester.class, contact.toString()).start();
                var requester = client.requester(contact, "load", Note.class, Load.class)) {
            await().atMost(PATIENCE).until(() -> !executed.isEmpty());
            child.signal("STOP");
            gate.countDown();
            for (int i = 0; i < 10; i++) {
                got(requester.request(new Note("modest"), PATIENCE)).bytes().close();
            }
            child.kill();
        }
        await().atMost(PATIENCE).until(() -> client.streams(contact).isEmpty());
        assertThat(executed).containsOnlyOnce("greedy");
        server.allocate(16 * MIB, PATIENCE).close();
    }

    @Test
    void aDependentActionMayWaitForAnotherRequest() {
        serveEcho(server);
        var chained = ask("wait").thenApply(first -> got(ask(first.text() + " more")));
        gate.countDown();
        assertThat(got(chained).text()).isEqualTo("wait more");
    }

    @Test
    void aBadOrRepeatedNameIsRefused() {
        serveEcho(server);
        assertThatThrownBy(() -> serveEcho(server)).hasMessageContaining("already serves echo");
        assertThatThrownBy(() -> client.requester(contact, "a:*", Note.class, Note.class))
                .isInstanceOf(IllegalArgumentException.class);
    }

    private void serveEcho(ConnectionManager manager) {
        manager.serve("echo", Note.class, Note.class, note -> {
            executed.add(note.text());
            if (note.text().equals("wait")) {
                gate.await();
            } else if (note.text().equals("throw")) {
                throw new IOException("disk full");
            }
            return note.text().equals("null") ? null : note;
        });
    }

    private CompletableFuture<Note> ask(String text) {
        return echo.request(new Note(text), PATIENCE);
    }

    private CompletableFuture<Note> stuckRequest() {
        var future = ask("wait");
        await().atMost(PATIENCE).until(() -> executed.contains("wait"));
        return future;
    }

    private static <T> T got(CompletableFuture<T> future) {
        return future.orTimeout(45, SECONDS).join();
    }

    private static ThrowableAssertAlternative<?> fails(CompletableFuture<?> future, Class<?> kind) {
        return assertThat(future)
                .failsWithin(PATIENCE)
                .withThrowableOfType(ExecutionException.class)
                .havingCause()
                .isInstanceOf(kind);
    }
}
