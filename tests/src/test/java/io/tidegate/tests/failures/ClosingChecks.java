package io.tidegate.tests.failures;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static io.tidegate.tests.support.Shape.KIB;
import static io.tidegate.tests.support.Shape.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tidegate.Block;
import io.tidegate.ClosedException;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.Handler;
import io.tidegate.HandlerException;
import io.tidegate.PeerLostException;
import io.tidegate.Subscription;
import io.tidegate.TidegateException;
import io.tidegate.tests.support.Inbox;
import io.tidegate.tests.support.Parcel;
import io.tidegate.tests.support.Relay;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Shape;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Closing, at the worst moments and from the worst places; and streams that start or fail a thousand times. */
interface ClosingChecks {
    /** Far beyond the {@code close-timeout} that these tests set, and well short of the default. */
    Duration SOON = Duration.ofSeconds(10);

    enum Closer {
        HANDLER,
        INLINE_HANDLER,
        ACTION,
        NOTICE_HANDLER,
        RESPONDER
    }

    @Test
    default void eightThreadsThatSubmitReceiveAndCloseMeetNothingWorseThanClosed(Rig rig) {
        ConnectionManager peer = rig.manager("redial-timeout=0s");
        Contact contact = rig.listen(peer);
        for (int round = 0; round < 12; round++) {
            race(rig, peer, contact, round);
        }
    }

    private static void race(Rig rig, ConnectionManager peer, Contact contact, int round) {
        ConnectionManager manager = rig.manager("memory.send=16MiB");
        var inbox = new Inbox();
        var sink = peer.subscribe("out" + round, Parcel.class).onEvent(inbox);
        var source = peer.publish("in" + round, Parcel.class);
        var out = manager.publish(sink.stream(), Parcel.class);
        rig.route.assertRan(out.connect(contact));
        var first =
                manager.subscribe(source.stream(), Parcel.class).from(contact).open();
        var second =
                manager.subscribe(source.stream(), Parcel.class).from(contact).open();
        Shape.mixed(4).forEach(shape -> Parcel.submit(peer, source, shape));
        var accepted = new AtomicInteger();
        var go = new CompletableFuture<Void>();
        var users = new Waiters();
        for (Shape shape : List.of(Shape.SMALL, Shape.array(200 * KIB), Shape.blocks(MIB))) {
            users.start("submit " + shape, () -> {
                for (int i = 0; i < 10_000_000; i++) {
                    Parcel.submit(manager, out, shape);
                    if (accepted.incrementAndGet() > 10 * round) {
                        go.complete(null);
                    }
                }
            });
        }
        users.start("first reader", () -> readAll(first)).start("second reader", () -> readAll(second));
        assertThat(go).succeedsWithin(PATIENCE);
        var closers = new Waiters()
                .start("manager", manager::close)
                .start("publication", round % 2 == 0 ? out::close : manager::close)
                .start("subscription", first::close);

        closers.assertReturned();
        users.assertThrew(ClosedException.class, "closed");
        assertThatThrownBy(() -> sink.awaitEnd(PATIENCE)).hasMessageContaining("without ending");
        assertThat(inbox.arrivals()).as("the events that were accepted").hasSize(accepted.get());
        sink.close();
        source.close();
    }

    private static void readAll(Subscription<Parcel> subscription) {
        for (int i = 0; i < 1000; i++) {
            for (Block block : subscription.next(PATIENCE).blocks()) {
                block.get(0, new byte[(int) block.length()]);
            }
        }
    }

    @Test
    default void closingWakesEveryBlockedCallerAndMeetsItsDeadlineThoughAHandlerIsStuck(Rig rig) {
        Rig.Pair pair = rig.pair("close-timeout=300ms, memory.send=8MiB", "queue=16KiB");
        ConnectionManager manager = pair.sender();
        pair.receiver().subscribe("full", Parcel.class).open();
        pair.receiver().subscribe("unhandled", Parcel.class).open();
        var full = pair.publish("full", Parcel.class);
        var unhandled = pair.publish("unhandled", Parcel.class);
        long last = pair.submit(unhandled, List.of(Shape.SMALL));
        var lonely = manager.publish("lonely", Parcel.class);
        var quiet = manager.subscribe("quiet", Parcel.class).open();
        var stuck = new Semaphore(0);
        var calls = pair.receiver().publish("calls", Parcel.class);
        manager.subscribe("calls", Parcel.class).from(pair.contact()).onEvent(parcel -> stuck.acquireUninterruptibly());
        Parcel.submit(pair.receiver(), calls, Shape.SMALL);
        patiently().until(stuck::hasQueuedThreads);
        Block hoard = manager.allocate(6 * MIB);
        var absent = manager.requester(pair.contact(), "absent", Victim.Note.class, Victim.Note.class);
        Contact nobody = Contact.of(rig.file("absent"));
        var callers = new Waiters()
                .start("submit", () -> pair.submit(full, Collections.nCopies(100, Shape.array(KIB))))
                .start("allocate", () -> manager.allocate(6 * MIB))
                .start("awaitSubscribers", () -> lonely.awaitSubscribers(1, PATIENCE))
                .start("connect", () -> lonely.connect(pair.contact()))
                .start("dial", () -> manager.connect(nobody))
                .start(
                        "subscribe",
                        () -> manager.subscribe("absent", Parcel.class)
                                .from(nobody)
                                .open())
                .start("next", () -> quiet.next(PATIENCE))
                .start("awaitEnd", quiet::awaitEnd)
                .start("whenEnded", quiet.whenEnded()::join)
                .start("request", absent.request(new Victim.Note(1), PATIENCE)::join);
        var confirming = new Waiters().start("awaitHandled", () -> unhandled.awaitHandled(last, PATIENCE));
        callers.assertBlocked();
        confirming.assertBlocked();

        long start = System.nanoTime();
        var closing = new Waiters().start("close", manager::close);

        closing.assertEnded(start, Duration.ZERO, SOON);
        callers.assertThrew(ClosedException.class, "closed");
        confirming.assertThrew(TidegateException.class, "unhandled");
        List.of(callers, confirming).forEach(waits -> waits.assertEnded(start, Duration.ZERO, SOON));
        stuck.release();
        hoard.close();
    }

    @Test
    default void eventsThatClosingGaveUpNeverCountAsHandled(Rig rig) {
        Rig.Pair pair = rig.pair("close-timeout=100ms", "queue=16KiB");
        pair.receiver().subscribe("parcels", Parcel.class).open();
        var parcels = pair.publish("parcels", Parcel.class);
        pair.sender().holdPulls();
        long last = pair.submit(parcels, List.of(Shape.blocks(2 * MIB)));

        assertThatThrownBy(parcels::close).hasMessageContaining("could not be delivered");

        assertThatThrownBy(() -> parcels.awaitHandled(last, PATIENCE)).hasMessageContaining("could not be delivered");
    }

    @ParameterizedTest(name = "interrupted: {0}")
    @ValueSource(strings = {"never", "before", "during"})
    default void aCloseThatCannotDeliverCountsWhatIsLeftOnceHoweverItIsInterruptedOrRepeated(String when, Rig rig) {
        // There is room for one body, which the subscriber keeps in hand.
        Rig.Pair pair = rig.pair("close-timeout=" + (when.equals("during") ? "1h" : "300ms"), "memory.receive=8MiB");
        var subscription = pair.receiver().subscribe("parcels", Parcel.class).open();
        var parcels = pair.publish("parcels", Parcel.class);
        Shape body = Shape.blocks(6 * MIB);
        pair.submit(parcels, List.of(body, body, body));
        assertThat(subscription.next(PATIENCE).verify()).isEqualTo(body);
        var closer = new CompletableFuture<Thread>();

        long start = System.nanoTime();
        var closing = new Waiters().start("close", () -> {
            closer.complete(Thread.currentThread());
            if (when.equals("before")) {
                Thread.currentThread().interrupt();
            }
            assertThatThrownBy(pair.sender()::close)
                    .isInstanceOf(DeadlineException.class)
                    .hasMessageContaining("3 events of stream parcels");
            pair.sender().close();
            parcels.close();
            assertThat(Thread.interrupted()).as("still interrupted").isEqualTo(!when.equals("never"));
        });
        if (when.equals("during")) {
            closing.assertBlocked();
            closer.join().interrupt();
        }

        closing.assertReturned();
        closing.assertEnded(start, Duration.ZERO, SOON);
        assertThatThrownBy(() -> subscription.next(PATIENCE))
                .isInstanceOf(TidegateException.class)
                .isNotInstanceOf(DeadlineException.class);
    }

    @ParameterizedTest
    @EnumSource
    default void aManagerClosedByItsOwnCallbackDeliversWhatItAcceptedAndDoesNotWaitForItself(Closer closer, Rig rig) {
        ConnectionManager manager = rig.manager("close-timeout=1h");
        ConnectionManager peer = rig.manager("redial-timeout=0s");
        Contact contact = rig.listen(manager);
        var parcels = manager.publish("parcels", Parcel.class);
        var inbox = new Inbox();
        var subscription = peer.subscribe("parcels", Parcel.class).from(contact).onEvent(inbox);
        rig.onlyConnection(peer);
        var returned = new CompletableFuture<Void>();
        Runnable close = () -> {
            Shape.mixed(2)
                    .forEach(shape ->
                            Parcel.submit(manager, parcels, closer == Closer.INLINE_HANDLER ? Shape.SMALL : shape));
            parcels.end();
            manager.close();
            manager.close();
            returned.complete(null);
        };
        var trigger = manager.subscribe("trigger", Victim.Note.class);
        var note = new Victim.Note(1);

        switch (closer) {
            case HANDLER, INLINE_HANDLER -> {
                Handler<Victim.Note> handler = event -> close.run();
                if (closer == Closer.HANDLER) {
                    trigger.onEvent(handler);
                } else {
                    trigger.inline(handler);
                }
                var notes = peer.publish("trigger", Victim.Note.class);
                notes.connect(contact);
                notes.submit(note);
            }
            case ACTION -> manager.after(Duration.ZERO, close::run);
            case NOTICE_HANDLER -> {
                manager.onNotice(notice -> {
                    if (notice.stream().equals(Optional.of("trigger")) && !returned.isDone()) {
                        close.run();
                    }
                });
                trigger.open();
                catchThrowable(() -> peer.publish("trigger", Victim.Note.class).connect(contact));
            }
            case RESPONDER -> {
                manager.serve("close", Victim.Note.class, Victim.Note.class, request -> {
                    close.run();
                    return request;
                });
                peer.requester(contact, "close", Victim.Note.class, Victim.Note.class)
                        .request(note, PATIENCE);
            }
        }

        assertThat(returned).succeedsWithin(SOON);
        subscription.awaitEnd(PATIENCE);
        inbox.assertHolds(closer == Closer.INLINE_HANDLER ? Collections.nCopies(10, Shape.SMALL) : Shape.mixed(2));
        new Waiters().start("a later close", manager::close).assertReturned();
    }

    @ParameterizedTest(name = "the publisher dials: {0}")
    @ValueSource(booleans = {false, true})
    default void aSubscriberThatIsCutOffFromOnlyTheEndIsToldOfALoss(boolean publisherDials, Rig rig) {
        ConnectionManager publisher = rig.manager("delivery=at-least-once");
        ConnectionManager subscriber = rig.manager("redial-timeout=300ms");
        Relay relay = rig.relay(rig.listen(publisherDials ? subscriber : publisher));
        var parcels = publisher.publish("parcels", Parcel.class);
        var builder = subscriber.subscribe("parcels", Parcel.class);
        var subscription = (publisherDials ? builder : builder.from(relay.contact())).onEvent(new Inbox());
        if (publisherDials) {
            parcels.connect(relay.contact());
        }
        rig.onlyConnection(subscriber);
        parcels.awaitHandled(Parcel.submit(publisher, parcels, Shape.SMALL), PATIENCE);
        relay.suspend();
        patiently().until(() -> parcels.subscribers() == 0);

        parcels.end();
        parcels.close();
        relay.resume();

        assertThatThrownBy(() -> subscription.awaitEnd(PATIENCE)).isInstanceOf(PeerLostException.class);
    }

    @ParameterizedTest(name = "the publisher dials: {0}")
    @ValueSource(booleans = {false, true})
    default void aThousandFirstEventsAllArrive(boolean publisherDials, Rig rig) {
        ConnectionManager publisher = rig.manager("");
        ConnectionManager subscriber = rig.manager("");
        Contact contact = rig.listen(publisherDials ? subscriber : publisher);

        for (int i = 0; i < 1000; i++) {
            var builder = subscriber.subscribe("notes", Victim.Note.class);
            try (var notes = publisher.publish("notes", Victim.Note.class);
                    var subscription = (publisherDials ? builder : builder.from(contact)).open()) {
                if (publisherDials) {
                    notes.connect(contact);
                }
                notes.submit(new Victim.Note(i));
                assertThat(subscription.next(PATIENCE)).isEqualTo(new Victim.Note(i));
            }
        }

        rig.onlyConnection(subscriber);
    }

    @ParameterizedTest(name = "inline: {0}")
    @ValueSource(booleans = {false, true})
    default void aHandlerThatAlwaysThrowsNeverHoldsUpThePublisherAndEachFailureIsCounted(boolean inline, Rig rig) {
        // Far more than the credit and both memories, so that whatever a failure kept would run out.
        Rig.Pair pair = rig.pair("memory.send=4MiB, submit-timeout=45s", "memory.receive=4MiB, queue=16KiB");
        int events = 1000;
        var calls = new AtomicInteger();
        Handler<Parcel> handler = parcel -> {
            switch (calls.incrementAndGet() % 3) {
                case 0 -> throw new IOException("checked");
                case 1 -> throw new StackOverflowError("an error");
                default -> {
                    Thread.currentThread().interrupt();
                    throw new InterruptedException("with the flag set");
                }
            }
        };
        var builder = pair.receiver().subscribe("parcels", Parcel.class);
        var subscription = inline ? builder.inline(handler) : builder.onEvent(handler);
        var parcels = pair.publish("parcels", Parcel.class);

        for (int i = 0; i < events; i++) {
            pair.submit(parcels, List.of(i % 20 == 0 ? Shape.blocks(MIB) : Shape.array(KIB)));
        }
        parcels.end();

        patiently().until(() -> parcels.statistics().stream().allMatch(account -> account.queued() == 0));
        assertThat(failuresOf(() -> parcels.awaitHandled(events, PATIENCE))).isEqualTo(events);
        assertThat(failuresOf(() -> subscription.awaitEnd(PATIENCE))).isEqualTo(events);
        assertThat(calls).hasValue(events);
    }

    /** Repeats a wait until it returns, and adds up the failures that it told of. */
    private static long failuresOf(Runnable wait) {
        long count = 0;
        for (Throwable thrown; count <= 10_000 && (thrown = catchThrowable(wait::run)) != null; ) {
            assertThat(thrown).isInstanceOf(HandlerException.class);
            Matcher more = Pattern.compile("and (\\d+) more failed").matcher(thrown.getMessage());
            count += 1 + (more.find() ? Long.parseLong(more.group(1)) : 0);
        }
        return count;
    }
}
