package io.tidegate.tests.failures;

import static io.tidegate.tests.support.Rig.MOMENT;
import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static io.tidegate.tests.support.Shape.KIB;
import static io.tidegate.tests.support.Shape.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Notice;
import io.tidegate.PeerLostException;
import io.tidegate.Publication;
import io.tidegate.PullPolicy;
import io.tidegate.Statistics;
import io.tidegate.Subscription;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Child;
import io.tidegate.tests.support.Inbox;
import io.tidegate.tests.support.Parcel;
import io.tidegate.tests.support.Remote;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Shape;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Peers die by SIGKILL. No {@code peer-timeout} runs, so only the death itself can end a wait. */
interface DeathChecks {
    Duration PROMPTLY = Duration.ofSeconds(2);
    Duration REDIAL = Duration.ofSeconds(2);
    int KILLS = 3;

    @Test
    default void everyWaitEndsWithinTwoSecondsOfAKillOrElseAfterANoticeAndTheRedial(Rig rig) {
        String common = "peer-timeout=forever, memory.send=8MiB, queue=16KiB";
        var dialled = new Survivor(rig.manager(common));
        var dialler = new Survivor(rig.manager(common + ", redial-timeout=0s"));
        var redialler = new Survivor(rig.manager(common + ", redial-timeout=" + REDIAL.toSeconds() + "s"));
        dialled.listen();
        AttrList settings = rig.route.settings("peer-timeout=forever");
        try (Child victim =
                Victim.start(Victim.Part.PEER, settings, rig.address(rig.route), rig.listen(dialled.manager))) {
            Contact contact = Victim.contactOf(victim);
            dialler.dial(contact);
            redialler.dial(contact);
            List<Survivor> survivors = List.of(dialled, dialler, redialler);
            survivors.forEach(survivor -> rig.onlyConnection(survivor.manager));
            var echo = redialler.manager.requester(contact, "echo", Victim.Note.class, Victim.Note.class);
            assertThat(echo.request(new Victim.Note(1), PATIENCE)).succeedsWithin(PATIENCE);

            victim.signal("STOP");
            var failing = new Waiters()
                    .start("request", echo.request(new Victim.Note(2), PATIENCE)::join)
                    .start("statistics", () -> redialler.manager.statistics(contact))
                    .start("streams", () -> redialler.manager.streams(contact));
            var freed = new Waiters();
            var redialling = new Waiters();
            dialled.block("dialled", failing, freed, freed);
            dialler.block("dialler", failing, failing, freed);
            redialler.blockUntilRedialEnds(redialling);
            var noticed = new Waiters().start("notice", redialler.lost::join);
            List.of(failing, freed, redialling, noticed).forEach(Waiters::assertBlocked);

            long killed = System.nanoTime();
            victim.kill();

            String name = victim.pid() + "@";
            failing.assertThrew(PeerLostException.class, name);
            freed.assertReturned();
            noticed.assertReturned();
            assertThat(redialler.lost.join().peer().name()).startsWith(name);
            List.of(failing, freed, noticed).forEach(waits -> waits.assertEnded(killed, Duration.ZERO, PROMPTLY));
            redialling.assertThrew(PeerLostException.class, name);
            redialling.assertEnded(killed, REDIAL, REDIAL.plus(PROMPTLY));
            for (Survivor survivor : survivors) {
                assertThatThrownBy(survivor.manager::close)
                        .as("the events that no wait has reported")
                        .isInstanceOf(PeerLostException.class)
                        .hasMessageContaining(name);
            }
        }
    }

    /** A manager with an end of each of the victim's streams. */
    final class Survivor {
        final ConnectionManager manager;
        final CompletableFuture<Notice> lost = new CompletableFuture<>();
        private final Map<String, Subscription<Parcel>> in = new LinkedHashMap<>();
        private final Map<String, Publication<Parcel>> out = new LinkedHashMap<>();

        Survivor(ConnectionManager manager) {
            this.manager = manager;
            Victim.SUBSCRIBED.forEach(stream -> out.put(stream, manager.publish(stream, Parcel.class)));
            manager.onNotice(notice -> {
                if (notice.kind() == Notice.Kind.PEER_LOST) {
                    lost.complete(notice);
                }
            });
        }

        void listen() {
            Victim.PUBLISHED.forEach(stream -> start(stream, manager.subscribe(stream, Parcel.class)));
        }

        void dial(Contact victim) {
            Victim.PUBLISHED.forEach(stream ->
                    start(stream, manager.subscribe(stream, Parcel.class).from(victim)));
            out.values().forEach(publication -> publication.connect(victim));
        }

        private void start(String stream, SubscriptionBuilder<Parcel> builder) {
            in.put(stream, stream.equals("next") ? builder.open() : builder.onEvent(new Inbox()));
        }

        /** Starts each kind of wait. A submit fails only for a subscriber that was dialled. */
        void block(String who, Waiters failing, Waiters submitting, Waiters freed) {
            blockReceiving(who, failing);
            blockSubmitting(who, submitting);
            long last = Parcel.submit(manager, out.get("awaitHandled"), Shape.SMALL);
            Parcel.submit(manager, out.get("close"), Shape.SMALL);
            Parcel.submit(manager, out.get("allocate"), Shape.blocks(6 * MIB));
            patiently().during(MOMENT).until(() -> manager.statistics().sendMemoryUsed() >= 6 * MIB);
            failing.start(who + " awaitHandled", () -> out.get("awaitHandled").awaitHandled(last, PATIENCE))
                    .start(who + " close", out.get("close")::close);
            freed.start(who + " allocate", () -> manager.allocate(6 * MIB).close())
                    .start(who + " whenRoom", out.get("submit").whenRoom()::join)
                    .start(who + " holdPulls", () -> manager.holdPulls().close());
        }

        void blockUntilRedialEnds(Waiters failing) {
            blockReceiving("redialler", failing);
            blockSubmitting("redialler", failing);
        }

        private void blockReceiving(String who, Waiters waiters) {
            waiters.start(who + " next", () -> in.get("next").next(PATIENCE))
                    .start(who + " awaitEnd", in.get("awaitEnd")::awaitEnd)
                    .start(who + " whenEnded", in.get("whenEnded").whenEnded()::join);
        }

        private void blockSubmitting(String who, Waiters waiters) {
            var parcel = new Parcel(0, new byte[KIB], List.of());
            Publication<Parcel> full = out.get("submit");
            for (int i = 0; full.trySubmit(parcel) != 0; i++) {
                assertThat(i).as("events taken for a stopped subscriber").isLessThan(100);
            }
            // Room comes back with the loss, as the events on their way are given up.
            waiters.start(who + " submit", () -> {
                for (int i = 0; i < 100; i++) {
                    full.submit(parcel);
                }
            });
        }
    }

    @Test
    default void killingOneOfThreeProducersMidPullAgainAndAgainFailsOnlyItsTransfer(Rig rig) {
        ConnectionManager receiver = rig.manager("peer-timeout=forever, pull.chunk=16KiB");
        Contact contact = rig.listen(receiver);
        var inbox = new Inbox();
        var subscription = receiver.subscribe("parcels", Parcel.class).onEvent(inbox);
        Shape steady = Shape.blocks(MIB + 1);
        List<ConnectionManager> producers = List.of(rig.manager(""), rig.manager(""));
        var publications = producers.stream()
                .map(producer -> producer.publish("parcels", Parcel.class))
                .toList();
        publications.forEach(publication -> rig.route.assertRan(publication.connect(contact)));
        int each = 8;

        for (int round = 0; round < KILLS; round++) {
            Remote victim = rig.remote("").publish("parcels").connect(contact, rig.route);
            Child process = victim.process();
            var policy = receiver.addPullPolicy(killerMidPull(process.pid()));
            victim.submit(List.of(Shape.blocks(32 * MIB)));
            patiently().until(() -> receiver.statistics().pulls().waiting() > 0 || !process.isAlive());
            for (int i = 0; i < 2 * each; i++) {
                Parcel.submit(producers.get(i % 2), publications.get(i % 2), steady);
            }

            assertThatThrownBy(() -> subscription.awaitEnd(PATIENCE))
                    .isInstanceOf(PeerLostException.class)
                    .hasMessageContaining(process.pid() + "@");
            process.awaitExit();
            policy.close();
            long last = (round + 1L) * each;
            publications.forEach(publication -> publication.awaitHandled(last, PATIENCE));
            patiently().untilAsserted(() -> {
                Statistics now = receiver.statistics();
                assertThat(now.receiveMemoryUsed()).as("memory.receive in use").isZero();
                assertThat(now.pulls().chunksInFlight()).as("chunks").isZero();
                assertThat(now.connections()).hasSize(2);
                producers.forEach(producer ->
                        assertThat(producer.statistics().sendMemoryUsed()).isZero());
            });
        }

        publications.forEach(Publication::end);
        subscription.awaitEnd(2, PATIENCE);
        inbox.assertHolds(2, Collections.nCopies(KILLS * each, steady));
        assertThat(receiver.statistics().pulls().failures()).isEqualTo(KILLS);
    }

    /** Kills a publisher between two chunks, and lets more follow, but too few to finish its event. */
    private static PullPolicy killerMidPull(long pid) {
        ProcessHandle process = ProcessHandle.of(pid).orElseThrow();
        var chunks = new AtomicInteger();
        return (publisher, stream, bytes) -> {
            int chunk = publisher.name().startsWith(pid + "@") ? chunks.incrementAndGet() : 0;
            if (chunk == 200) {
                process.destroyForcibly();
            }
            return chunk < 1500 ? Duration.ZERO : Duration.ofMillis(10);
        };
    }

    @Test
    default void aRestartWorksAfterEveryKillAndClearsItsLeftoversButNotThoseOfTheLiving(Rig rig) throws IOException {
        Path shared = Files.createDirectory(rig.file("shm"));
        String settings = "peer-timeout=forever, fabric.shm-dir=" + shared;
        Rig.Pair living = rig.pair(settings, settings);
        var inbox = new Inbox();
        living.receiver().subscribe("parcels", Parcel.class).onEvent(inbox);
        var parcels = living.publish("parcels", Parcel.class);
        parcels.awaitHandled(living.submit(parcels, List.of(Shape.LARGE)), PATIENCE);
        Set<String> ofTheLiving = sharedFiles(shared, ProcessHandle.current().pid());
        Path contactFile = rig.file("contact");
        AttrList address = rig.address(rig.route).with("contact-file", contactFile.toString());
        ConnectionManager reader = rig.manager(settings + ", redial-timeout=0s");
        Set<String> ofTheDead = new HashSet<>();
        List<Long> pids = new ArrayList<>();

        for (int round = 0; round < KILLS; round++) {
            try (Child victim = Victim.start(Victim.Part.PHOENIX, rig.route.settings(settings), address);
                    var subscription = reader.subscribe("parcels", Parcel.class)
                            .from(Contact.of(contactFile))
                            .open()) {
                assertThat(subscription.next(PATIENCE).verify()).isEqualTo(Shape.LARGE);
                rig.onlyConnection(reader);
                for (long pid : pids) {
                    assertThat(sharedFiles(shared, pid)).noneMatch(ofTheDead::contains);
                }
                Set<String> its = sharedFiles(shared, victim.pid());
                its.removeIf(
                        name -> ofTheLiving.stream().anyMatch(own -> owner(own).equals(owner(name))));
                assertThat(its).as("its shared files").isNotEmpty();
                ofTheDead.addAll(its);
                pids.add(victim.pid());

                victim.kill();
                patiently().until(() -> reader.connections().isEmpty());
                assertThat(contactFile).exists();
            }
        }

        assertThat(sharedFiles(shared, ProcessHandle.current().pid())).containsAll(ofTheLiving);
        parcels.awaitHandled(living.submit(parcels, List.of(Shape.LARGE)), PATIENCE);
        inbox.assertHolds(List.of(Shape.LARGE, Shape.LARGE));
    }

    /** The files of {@code local} in a folder, and those of one process's {@code shm} endpoints. */
    private static Set<String> sharedFiles(Path folder, long pid) throws IOException {
        try (Stream<Path> local = Files.list(folder);
                Stream<Path> all = Files.list(Path.of("/dev/shm"))) {
            return Stream.concat(
                            local, all.filter(file -> file.toString().matches(".*/ofi-tidegate-\\d+-" + pid + "-.*")))
                    .map(file -> file.getFileName().toString())
                    .collect(Collectors.toCollection(HashSet::new));
        }
    }

    private static String owner(String file) {
        return file.replaceFirst("(-[a-z]{4})?-\\p{XDigit}+$", "");
    }
}
