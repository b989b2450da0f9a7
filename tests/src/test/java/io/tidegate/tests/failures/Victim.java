package io.tidegate.tests.failures;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Child;
import io.tidegate.tests.support.Parcel;
import io.tidegate.tests.support.Shape;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A process that tests stop and kill. It plays one part, and exits at the end of its input. */
final class Victim {
    static final List<String> PUBLISHED = List.of("next", "awaitEnd", "whenEnded");
    static final List<String> SUBSCRIBED = List.of("awaitHandled", "submit", "close", "allocate");

    enum Part {
        /** Listens, and also dials a contact, with an end of every stream and a service. */
        PEER,
        /** Subscribes, under a window that opens on demand, and says what it gets. */
        READER,
        /** Halts in the middle of writing an event to each of two contacts. */
        WRITER,
        /** Listens at a fixed place, and publishes one large event to whoever comes. */
        PHOENIX
    }

    record Note(long number) {}

    /** An event whose numbers are all alike. Its encoding can be halted between the halves. */
    record Halves(long[] first, long[] second) {
        static final long HALTING = 3;

        static Halves of(long number) {
            var half = new long[64];
            Arrays.fill(half, number);
            return new Halves(half, half);
        }

        @Override
        public long[] second() {
            if (halting && first[0] == HALTING) {
                System.out.println("half written");
                GO_ON.join();
            }
            return second;
        }

        long verify() {
            assertThat(first).hasSize(64).containsOnly(first[0]).isEqualTo(second);
            return first[0];
        }
    }

    private static final BufferedReader INPUT = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    private static final CompletableFuture<Void> GO_ON = new CompletableFuture<>();
    private static volatile boolean halting;

    private Victim() {}

    static Child start(Part part, AttrList settings, Object... more) {
        return Child.java(
                        Victim.class,
                        Stream.concat(Stream.of(part, settings), Stream.of(more))
                                .map(Object::toString)
                                .toArray(String[]::new))
                .start();
    }

    static Contact contactOf(Child victim) {
        return Contact.parse(victim.awaitOut("contact ").substring("contact ".length()));
    }

    public static void main(String[] arguments) throws IOException {
        var manager = ConnectionManager.open(AttrList.parse(arguments[1]));
        switch (Part.valueOf(arguments[0])) {
            case PEER -> peer(manager, AttrList.parse(arguments[2]), Contact.parse(arguments[3]));
            case READER -> read(manager, Contact.parse(arguments[2]));
            case WRITER -> write(manager, List.of(arguments[2], arguments[3]));
            case PHOENIX -> rise(manager, AttrList.parse(arguments[2]));
        }
        INPUT.readLine();
    }

    private static void peer(ConnectionManager manager, AttrList address, Contact dialled) {
        PUBLISHED.forEach(stream -> manager.publish(stream, Parcel.class).connect(dialled));
        for (String stream : SUBSCRIBED) {
            manager.subscribe(stream, Parcel.class).open();
            manager.subscribe(stream, Parcel.class).from(dialled).open();
        }
        manager.serve("echo", Note.class, Note.class, note -> note);
        System.out.println("contact " + manager.listen(address));
    }

    private static void read(ConnectionManager manager, Contact publisher) throws IOException {
        var subscription =
                manager.subscribe("parcels", Parcel.class).from(publisher).open();
        patiently().until(() -> manager.statistics().pulls().waiting() == 1);
        System.out.println("offered");
        INPUT.readLine();
        manager.reschedule(AttrList.empty());
        try {
            System.out.println("outcome: got " + subscription.next(PATIENCE).verify());
        } catch (TidegateException | AssertionError e) {
            System.out.println("outcome: " + e);
        }
    }

    private static void write(ConnectionManager manager, List<String> contacts) throws IOException {
        halting = true;
        var writers = new Waiters();
        var connected = new CompletableFuture<Void>();
        for (int i = 0; i < contacts.size(); i++) {
            var halves = manager.publish("halves" + i, Halves.class);
            halves.connect(Contact.parse(contacts.get(i)));
            halves.submit(Halves.of(1));
            halves.awaitHandled(halves.submit(Halves.of(2)), PATIENCE);
            writers.start(halves.stream(), () -> {
                connected.join();
                halves.submit(Halves.of(Halves.HALTING));
                halves.submit(Halves.of(4));
                halves.end();
            });
        }
        connected.complete(null);
        INPUT.readLine();
        GO_ON.complete(null);
        writers.assertReturned();
        System.out.println("written");
    }

    private static void rise(ConnectionManager manager, AttrList address) {
        var parcels = manager.publish("parcels", Parcel.class);
        manager.listen(address);
        parcels.awaitSubscribers(1, PATIENCE);
        Parcel.submit(manager, parcels, Shape.LARGE);
    }
}
