package io.tidegate.tests.failures;

import static io.tidegate.tests.support.Rig.MOMENT;
import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static io.tidegate.tests.support.Shape.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tidegate.Block;
import io.tidegate.Connection;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.Notice;
import io.tidegate.PeerLostException;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Child;
import io.tidegate.tests.support.Inbox;
import io.tidegate.tests.support.Parcel;
import io.tidegate.tests.support.Remote;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Shape;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Peers are stopped and resumed by signals, and their clocks are stepped. */
interface PauseChecks {
    String IMPATIENT = "peer-timeout=2s";

    @Test
    default void aLongPauseIsReportedOnceAndThePeerRejoins(Rig rig) {
        ConnectionManager manager = rig.manager(IMPATIENT);
        List<Notice.Kind> notices = new CopyOnWriteArrayList<>();
        manager.onNotice(notice -> notices.add(notice.kind()));
        var inbox = new Inbox();
        var subscription = manager.subscribe("parcels", Parcel.class).onEvent(inbox);
        Remote sleeper = rig.remote("").publish("parcels").connect(rig.listen(manager), rig.route);
        sleeper.submit(List.of(Shape.LARGE)).awaitHandled().finish();
        long logged = sleeper.process().err().lines().count();

        sleeper.process().signal("STOP");
        assertThatThrownBy(() -> subscription.awaitEnd(PATIENCE))
                .isInstanceOf(PeerLostException.class)
                .hasMessageContainingAll(sleeper.process().pid() + "@", "peer-timeout");
        assertThatThrownBy(() -> subscription.awaitEnd(MOMENT)).isInstanceOf(DeadlineException.class);
        sleeper.process().signal("CONT");

        patiently().until(() -> Collections.frequency(notices, Notice.Kind.PUBLISHER_JOINED) == 2);
        rig.onlyConnection(manager);
        sleeper.submit(List.of(Shape.SMALL, Shape.LARGE)).end().awaitHandled().finish();
        subscription.awaitEnd(PATIENCE);
        inbox.assertHolds(List.of(Shape.LARGE, Shape.SMALL, Shape.LARGE));
        assertThat(notices).containsOnlyOnce(Notice.Kind.PEER_LOST, Notice.Kind.PUBLISHER_LOST);
        assertThat(sleeper.process().err().lines().skip(logged)).hasSizeLessThanOrEqualTo(2);
    }

    @Test
    default void aWriterStoppedInsideAnEventLeavesItsReadersAllOfItOrNone(Rig rig) {
        ConnectionManager patient = rig.manager("peer-timeout=forever");
        ConnectionManager impatient = rig.manager(IMPATIENT);
        List<Long> kept = new CopyOnWriteArrayList<>();
        List<Long> cut = new CopyOnWriteArrayList<>();
        var waiting = patient.subscribe("halves0", Victim.Halves.class).onEvent(event -> kept.add(event.verify()));
        var givenUp = impatient.subscribe("halves1", Victim.Halves.class).onEvent(event -> cut.add(event.verify()));
        Contact contact = rig.listen(impatient);
        // Its own timeout is shorter than its pause too, which it must not blame on the patient reader.
        try (Child writer =
                Victim.start(Victim.Part.WRITER, rig.route.settings(IMPATIENT), rig.listen(patient), contact)) {
            writer.awaitOut("half written");
            writer.awaitOut("half written");
            writer.signal("STOP");
            Connection steady = rig.onlyConnection(patient);
            assertThatThrownBy(() -> givenUp.awaitEnd(PATIENCE)).isInstanceOf(PeerLostException.class);
            assertThat(kept).containsExactly(1L, 2L);
            assertThat(cut).containsExactly(1L, 2L);

            // Another writer takes over whatever the reader has freed.
            var successor = rig.manager("").publish("halves1", Victim.Halves.class);
            rig.route.assertRan(successor.connect(contact));
            successor.awaitHandled(successor.submit(Victim.Halves.of(100)), PATIENCE);
            writer.writeLine("go on").signal("CONT").awaitOut("written");
            successor.awaitHandled(successor.submit(Victim.Halves.of(101)), PATIENCE);

            waiting.awaitEnd(PATIENCE);
            assertThat(kept).containsExactly(1L, 2L, 3L, 4L);
            assertThat(steady.isOpen()).isTrue();
            Throwable gap = catchThrowable(() -> givenUp.awaitEnd(PATIENCE));
            if (gap != null) {
                assertThat(gap).isInstanceOf(PeerLostException.class).hasMessageContaining("were missed");
                givenUp.awaitEnd(PATIENCE);
            }
            assertThat(cut).containsSubsequence(1L, 2L, 100L, 101L).doesNotHaveDuplicates();
            assertThat(cut).isSubsetOf(1L, 2L, 3L, 4L, 100L, 101L);
            assertThat(cut.contains(4L))
                    .as("its last event came, or else was reported")
                    .isEqualTo(gap == null);
        }
    }

    @ParameterizedTest(name = "the reader is stopped: {0}")
    @ValueSource(booleans = {false, true})
    default void aPullOfALapsedOfferFailsAndNeverYieldsTheBlocksNewBytes(boolean stopped, Rig rig) {
        // There is room for one body, so the second block is the first one's memory.
        Shape body = Shape.blocks(6 * MIB);
        ConnectionManager owner = rig.manager(IMPATIENT + ", memory.send=8MiB");
        var parcels = owner.publish("parcels", Parcel.class);
        AttrList settings = rig.route.settings("peer-timeout=forever, redial-timeout=0s, pull.period=1h,"
                + " pull.windows=30m..31m, pull.base=" + Instant.now());
        try (Child reader = Victim.start(Victim.Part.READER, settings, rig.listen(owner))) {
            parcels.awaitSubscribers(1, PATIENCE);
            rig.onlyConnection(owner);
            Parcel.submit(owner, parcels, body);
            reader.awaitOut("offered");

            // An offer outlasts any shut window. It lapses with its reader's silence, or with a close that is cut
            // short.
            var closing = new Waiters().start("close", () -> {
                if (stopped) {
                    reader.signal("STOP");
                }
                var closer = Thread.currentThread();
                var interrupter = owner.every(MOMENT, stopped ? () -> {} : closer::interrupt);
                try (interrupter) {
                    parcels.close();
                }
            });
            closing.assertThrew(TidegateException.class, "1 event");
            try (Block refilled = owner.allocate(6 * MIB, PATIENCE)) {
                refilled.put(0, new byte[6 * MIB]);
                reader.writeLine("open the window").signal("CONT");

                assertThat(reader.awaitOut("outcome: ")).matches("outcome: io.tidegate.(PeerLost|Tidegate)Exception.*");
            }
        }
    }

    @Test
    default void aWallClockStepMovesNoTimeout(Rig rig) throws IOException {
        Optional<Path> library = SteppedClock.library();
        assumeTrue(library.isPresent() || "true".equals(System.getenv("CI")), "libfaketime is not installed");
        ConnectionManager server = rig.manager("");
        server.serve("echo", Victim.Note.class, Victim.Note.class, note -> note);
        server.publish("silence", Victim.Note.class);

        try (Child stepped =
                SteppedClock.start(library.orElseThrow(), rig.file("clock"), rig.route, rig.listen(server))) {
            assertThat(stepped.awaitSuccess().out()).contains("steady on " + rig.route.transport);
        }
    }
}
