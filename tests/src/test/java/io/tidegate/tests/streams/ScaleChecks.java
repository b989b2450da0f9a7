package io.tidegate.tests.streams;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Shape.KIB;
import static io.tidegate.tests.support.Shape.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Subscription;
import io.tidegate.tests.streams.PublisherMain.Command;
import io.tidegate.tests.streams.PublisherMain.Usage;
import io.tidegate.tests.support.Child;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Threads and connections do not grow with streams, and memory grows with connections only as documented. */
interface ScaleChecks {
    int STREAMS = 1000;
    int SUBSCRIBERS = 200;

    /** The JVM's own, the manager's, and up to eight that open connections and soon expire. */
    int JVM_THREADS = 20;

    @Test
    default void aThousandStreamsUseOneConnectionAndAFewThreads(Rig rig) {
        try (Child publisher = start(rig, STREAMS, Cargo.SMALL)) {
            Contact contact = Contact.parse(publisher.awaitOut("tidegate:"));
            Set<Thread> before = Thread.getAllStackTraces().keySet();
            ConnectionManager subscriber = rig.manager("");
            var recorder = new Recorder();
            List<Subscription<Item>> subscriptions = IntStream.range(0, STREAMS)
                    .mapToObj(i -> subscriber
                            .subscribe(Source.STREAM + i, Item.class)
                            .from(contact)
                            .onEvent(recorder))
                    .toList();

            Usage.after(Command.SUBMIT_ONE, publisher);
            Usage busy = Usage.after(Command.AWAIT_HANDLED, publisher);

            rig.onlyConnection(subscriber);
            assertThat(busy.connections()).isEqualTo(1);
            assertThat(recorder.events().stream().map(Seen::stream).distinct()).hasSize(STREAMS);
            assertThat(busy.threads()).as("threads in the publisher's JVM").isLessThanOrEqualTo(JVM_THREADS);
            // A handler that the system keeps off its core looks blocked, and earns the pool another thread.
            assertThat(Thread.getAllStackTraces().keySet())
                    .filteredOn(thread -> !before.contains(thread))
                    .hasSizeLessThanOrEqualTo(16);
            publisher.closeInput().awaitSuccess();
            subscriptions.forEach(subscription -> subscription.awaitEnd(PATIENCE));
        }
    }

    /** The bounds are those of the Memory section of docs/reference/limits.md. */
    @Tag("long")
    @Test
    default void twoHundredFullSubscribersStayWithinTheDocumentedMemory(Rig rig) {
        assumeTrue(
                rig.route != Route.FABRIC_LOCAL || Path.of("/dev/shm").toFile().getUsableSpace() > 512 * MIB,
                "the rings of 200 connections need a larger /dev/shm");
        int queue = 128 * KIB;
        try (Child publisher = start(rig, 1, Cargo.ARRAY)) {
            Contact contact = Contact.parse(publisher.awaitOut("tidegate:"));
            Usage alone = Usage.after(Command.NOTHING, publisher);
            // With at-least-once the publisher keeps a copy of all that is queued, which is the worst case.
            String settings = "idle=sleep, peer-timeout=2m, delivery=at-least-once, queue=" + queue;
            List<ConnectionManager> subscribers = Stream.generate(() -> rig.manager(settings))
                    .limit(SUBSCRIBERS)
                    .toList();
            List<Subscription<Item>> subscriptions = subscribeAll(subscribers, contact);
            subscribers.forEach(rig::onlyConnection);

            Usage idle = Usage.after(Command.NOTHING, publisher);
            Usage full = Usage.after(Command.FILL, publisher);

            boolean local = rig.route == Route.FABRIC_LOCAL;
            long pages = 2L * (queue + Cargo.LARGE_BYTES) + 128 * KIB;
            assertThat(full.connections()).isEqualTo(SUBSCRIBERS);
            assertThat(full.threads()).as("threads in the publisher's JVM").isLessThanOrEqualTo(JVM_THREADS);
            assertThat((full.heap() - alone.heap()) / SUBSCRIBERS)
                    .as("heap for each")
                    .isBetween(1L, 32L * KIB);
            assertThat((idle.direct() - alone.direct()) / SUBSCRIBERS)
                    .as("direct memory for each, idle")
                    .isLessThan(16 * KIB);
            assertThat(full.direct() - idle.direct())
                    .as("direct memory for all, which share one log")
                    .isBetween((long) queue, pages + (local ? 0 : SUBSCRIBERS * 320 * KIB));
            assertThat((full.mapped() - alone.mapped()) / SUBSCRIBERS)
                    .as("mapped memory for each")
                    .isLessThanOrEqualTo(local ? 2 * MIB + 8 * KIB : 0);
            subscriptions.forEach(
                    subscription -> assertThat(Seen.next(subscription).number()).isEqualTo(1));
            subscriptions.forEach(Subscription::unsubscribe);
            publisher.closeInput().awaitSuccess();
        }
    }

    /** Several at a time, since an opening mostly waits. */
    private static List<Subscription<Item>> subscribeAll(List<ConnectionManager> managers, Contact contact) {
        ExecutorService threads = Executors.newFixedThreadPool(16);
        try {
            var openings = managers.stream()
                    .map(manager -> CompletableFuture.supplyAsync(
                            () -> manager.subscribe(Source.STREAM + 0, Item.class)
                                    .from(contact)
                                    .open(),
                            threads))
                    .toList();
            return openings.stream().map(CompletableFuture::join).toList();
        } finally {
            threads.shutdownNow();
        }
    }

    private static Child start(Rig rig, int streams, Cargo cargo) {
        String settings = rig.route.settings("peer-timeout=2m").toString();
        return Child.java(PublisherMain.class, settings, Integer.toString(streams), cargo.name())
                .jvmOption("-Xmx512m")
                // Otherwise a collection may leave garbage in place, which would count as used.
                .jvmOption("-XX:MarkSweepDeadRatio=0")
                .start();
    }

    @Test
    @Tag("long")
    default void oneSubscriptionTooManyIsRefusedAlone(Rig rig) {
        var source = new Source(rig.manager(""), Cargo.SMALL);
        var contact = rig.listen(source.manager);
        var gateway = rig.manager("overflow=latest");
        var connection = gateway.connect(contact);
        for (int i = 0; i < 2048; i++) {
            gateway.subscribe(Source.STREAM, Item.class).from(contact).open();
        }

        assertThatThrownBy(() -> gateway.subscribe(Source.STREAM, Item.class)
                        .from(contact)
                        .open())
                .hasMessageContaining("at most 2048 subscriptions");

        assertThat(connection.isOpen()).isTrue();
        Rig.patiently().until(() -> source.publication.subscribers() == 2048);
    }
}
