package io.tidegate.tests.rdma;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static io.tidegate.tests.support.Shape.KIB;
import static io.tidegate.tests.support.Shape.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Connection;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.PeerLostException;
import io.tidegate.Task;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.conformance.PolicyChecks;
import io.tidegate.tests.conformance.WindowChecks;
import io.tidegate.tests.rdma.Kernel.Counters;
import io.tidegate.tests.rdma.Kernel.Registration;
import io.tidegate.tests.support.Inbox;
import io.tidegate.tests.support.Parcel;
import io.tidegate.tests.support.Remote;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import io.tidegate.tests.support.Shape;
import io.tidegate.tests.support.Trace;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The part of the conformance suite that emulation has time for, and what only real cards can show. */
class VerbsChecks implements WindowChecks, PolicyChecks {
    private static final Shape LONG = Shape.blocks(8 * MIB);

    @RegisterExtension
    final Rig rig = new Rig(Route.FABRIC_VERBS);

    private final Counters card = Counters.of("rxe0");
    private final Inbox inbox = new Inbox();

    @Test
    void bothSidesOfThePiggybackLimitArriveInOrderAndOnlyTheLargerArePulled() throws IOException {
        Path file = rig.file("trace");
        Rig.Pair pair = rig.pair("", "trace=" + file);
        pair.receiver().subscribe("parcels", Parcel.class).onEvent(inbox);
        var parcels = pair.publish("parcels", Parcel.class);
        int limit = rig.onlyConnection(pair.sender()).piggybackLimit();
        List<Shape> shapes = IntStream.rangeClosed(-24, 8)
                .mapToObj(step -> List.of(Shape.array(limit + 8 * step), Shape.blocks(limit + 8 * step)))
                .flatMap(List::stream)
                .toList();

        parcels.awaitHandled(pair.submit(parcels, shapes), PATIENCE);

        inbox.assertHolds(shapes);
        pair.receiver().close();
        assertThat(Trace.read(file).pulls())
                .extracting(Trace.Span::sequence)
                .doesNotContain(1L, 2L)
                .contains(shapes.size() - 1L, (long) shapes.size());
        card.assertCarried(shapes.size() * (limit - 200L));
    }

    @Test
    void threeProducersFanInEachInItsOwnOrder() {
        ConnectionManager stager = rig.manager("memory.receive=16MiB");
        Contact contact = rig.listen(stager);
        var subscription = stager.subscribe("parcels", Parcel.class).onEvent(inbox);
        List<Remote> producers = IntStream.range(0, 3)
                .mapToObj(i -> rig.remote("").publish("parcels").connect(contact, rig.route))
                .toList();
        List<Shape> shapes = Shape.mixed(4);

        producers.forEach(producer -> producer.submit(shapes).end());

        subscription.awaitEnd(3, PATIENCE);
        inbox.assertHolds(3, shapes);
        card.assertRead(3 * 4 * (MIB + MIB / 2));
    }

    @Test
    void aKillInMidPullFailsOnlyThatTransfer() {
        Rig.Pair pair = rig.pair("", "pull.chunk=64KiB");
        var subscription = pair.receiver().subscribe("parcels", Parcel.class).onEvent(inbox);
        var steady = pair.publish("parcels", Parcel.class);
        Remote victim = rig.remote("").publish("parcels").connect(pair.contact(), rig.route);

        try (Task policy = stopPartWay(pair.receiver(), victim)) {
            victim.process().kill();
        }

        assertThatThrownBy(() -> subscription.awaitEnd(PATIENCE)).isInstanceOf(PeerLostException.class);
        steady.awaitHandled(pair.submit(steady, List.of(Shape.LARGE)), PATIENCE);
        inbox.assertHolds(List.of(Shape.LARGE));
        patiently().until(() -> pair.receiver().statistics().receiveMemoryUsed() == 0);
    }

    @Test
    void theCardServesTheRestOfAPullWhileItsProcessIsPaused() {
        ConnectionManager receiver = rig.manager("pull.chunk=64KiB, peer-timeout=forever");
        var subscription = receiver.subscribe("parcels", Parcel.class).onEvent(inbox);
        Remote sender = rig.remote("peer-timeout=forever").publish("parcels").connect(rig.listen(receiver), rig.route);

        try (Task policy = stopPartWay(receiver, sender)) {
            sender.process().signal("STOP");
        }
        inbox.awaitArrivals(1);
        sender.process().signal("CONT");

        sender.submit(List.of(Shape.SMALL)).end().awaitHandled().finish();
        subscription.awaitEnd(PATIENCE);
        inbox.assertHolds(List.of(LONG, Shape.SMALL));
        card.assertRead(8 * MIB);
    }

    @Test
    void aSubscriberThatIsPausedInMidPullForTooLongGetsTheEventAfterItResumes() {
        String settings = "delivery=at-least-once, redial-timeout=forever";
        ConnectionManager sender = rig.manager(settings + ", peer-timeout=5s");
        var parcels = sender.publish("parcels", Parcel.class);
        Remote receiver =
                rig.remote(settings + ", pull.chunk=64KiB, pull.rate=1MB").subscribe("parcels", rig.listen(sender));
        receiver.finish();
        Connection first = rig.onlyConnection(sender);
        long last = Parcel.submit(sender, parcels, LONG);
        patiently().until(() -> card.since().packets() > 256 * KIB / Kernel.PACKET);

        receiver.process().signal("STOP");
        patiently().until(() -> !first.isOpen());
        receiver.process().signal("CONT");

        parcels.awaitHandled(last, PATIENCE);
        parcels.end();
        receiver.expect(List.of(LONG)).finish();
    }

    @Test
    void eachEndUsesTheCardBehindItsAddressUnlessAnotherIsNamed() {
        ConnectionManager receiver = rig.manager("");
        receiver.subscribe("parcels", Parcel.class).onEvent(inbox);
        Contact contact = receiver.listen(AttrList.parse("address=10.78.0.1:0"));
        ConnectionManager sender = rig.manager("fabric.device=rxe2");
        var parcels = sender.publish("parcels", Parcel.class);
        Counters first = Counters.of("rxe0");
        Counters second = Counters.of("rxe1");

        Connection connection = parcels.connect(contact);
        parcels.awaitHandled(Parcel.submit(sender, parcels, LONG), PATIENCE);

        inbox.assertHolds(List.of(LONG));
        assertThat(connection.device()).hasValue("rxe2");
        assertThat(receiver.connections().get(0).device()).hasValue("rxe1");
        second.assertRead(8 * MIB);
        assertThat(first.since().packets()).as("packets on the first card").isZero();
    }

    @Test
    void cardsThatDoNotReachEachOtherGiveWayToSocketsOrFailWithTheReason() {
        ConnectionManager receiver = rig.manager("transport=fabric|socket, connect-timeout=30s");
        Contact contact = rig.listen(receiver);

        Connection connection =
                rig.manager("transport=fabric|socket, fabric.device=rxe2").connect(contact);

        assertThat(connection.transport()).isEqualTo("socket");
        assertThat(connection.rejected().toString()).contains("fabric/verbs: at the dialler");
        assertThatThrownBy(() -> rig.manager("fabric.device=v1").connect(contact))
                .hasMessageContainingAll("no transport suits both ends", "fabric/verbs: at the dialler");
    }

    @Test
    void noMemoryIsOpenToWritesAndNoneStaysPinned() throws IOException {
        long before = Kernel.pinned();
        Kernel.forgetRegistrations();
        Rig.Pair pair = rig.pair();
        pair.receiver().subscribe("parcels", Parcel.class).onEvent(inbox);
        var parcels = pair.publish("parcels", Parcel.class);

        parcels.awaitHandled(pair.submit(parcels, List.of(LONG)), PATIENCE);
        pair.sender().close();
        pair.receiver().close();

        assertThat(Kernel.registrations())
                .contains(new Registration(8 * MIB, Kernel.REMOTE_READ))
                .noneMatch(region -> (region.rights() & Kernel.REMOTE_WRITE_OR_ATOMIC) != 0);
        assertThat(Kernel.pinned()).isEqualTo(before);
    }

    @Test
    void railsShareAPullAmongTwoCards() {
        ConnectionManager receiver = rig.manager("rails=2");
        receiver.subscribe("parcels", Parcel.class).onEvent(inbox);
        ConnectionManager sender = rig.manager("");
        var parcels = sender.publish("parcels", Parcel.class);
        Connection connection = parcels.connect(receiver.listen(AttrList.parse("address=10.77.0.1:0|10.78.0.1:0")));
        patiently().until(() -> connection.rails() == 2);
        Counters first = Counters.of("rxe0");
        Counters second = Counters.of("rxe1");

        parcels.awaitHandled(Parcel.submit(sender, parcels, LONG), PATIENCE);

        inbox.assertHolds(List.of(LONG));
        assertThat(connection.transport()).isEqualTo("fabric/verbs");
        first.assertRead(MIB / 2);
        second.assertRead(MIB / 2);
    }

    @Test
    void writesLandOnlyInTheChunksThatWereGranted() throws IOException {
        long before = Kernel.pinned();
        Kernel.forgetRegistrations();
        Rig.Pair pair = rig.pair("", "fabric.move=write, pull.chunk=1MiB");
        pair.receiver().subscribe("parcels", Parcel.class).onEvent(inbox);
        var parcels = pair.publish("parcels", Parcel.class);

        parcels.awaitHandled(pair.submit(parcels, List.of(LONG, Shape.SMALL)), PATIENCE);
        pair.sender().close();
        pair.receiver().close();

        inbox.assertHolds(List.of(LONG, Shape.SMALL));
        card.assertCarried(8 * MIB);
        assertThat(Kernel.registrations().stream()
                        .filter(region -> (region.rights() & Kernel.REMOTE_WRITE_OR_ATOMIC) != 0)
                        .mapToLong(Registration::bytes)
                        .summaryStatistics())
                .matches(
                        writable -> writable.getSum() == 8 * MIB && writable.getMax() <= MIB,
                        "are the chunks, each once");
        assertThat(Kernel.pinned()).isEqualTo(before);
    }

    /** Has the sender submit a long event, and returns once its pull has begun. Closing the result lets it go on. */
    private static Task stopPartWay(ConnectionManager receiver, Remote sender) {
        var chunks = new AtomicInteger();
        Task policy = receiver.addPullPolicy(
                (peer, stream, bytes) -> chunks.incrementAndGet() <= 20 ? Duration.ZERO : Duration.ofHours(1));
        sender.submit(List.of(LONG)).finish();
        patiently().until(() -> chunks.get() > 20);
        return policy;
    }
}
