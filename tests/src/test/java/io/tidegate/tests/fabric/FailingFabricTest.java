package io.tidegate.tests.fabric;

import static io.tidegate.fabric.testing.StrictFabric.Value.BROKEN;
import static io.tidegate.fabric.testing.StrictFabric.Value.DEAF;
import static io.tidegate.fabric.testing.StrictFabric.Value.HOLDS_READS;
import static io.tidegate.fabric.testing.StrictFabric.Value.PINNED;
import static io.tidegate.fabric.testing.StrictFabric.Value.PIN_LIMIT;
import static io.tidegate.fabric.testing.StrictFabric.Value.READ_BYTES;
import static io.tidegate.tests.support.Rig.MOMENT;
import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static io.tidegate.tests.support.Shape.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Connection;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.Publication;
import io.tidegate.attr.AttrList;
import io.tidegate.fabric.testing.NeedsLibfabric;
import io.tidegate.fabric.testing.StrictFabric;
import io.tidegate.tests.support.Inbox;
import io.tidegate.tests.support.Parcel;
import io.tidegate.tests.support.Relay;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import io.tidegate.tests.support.Shape;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@NeedsLibfabric(headers = true)
@Tag("long")
class FailingFabricTest {
    private static final String OR_SOCKETS = "transport=fabric|socket";

    /** At the listener, it gives the proof a second. */
    private static final String BRIEF = "connect-timeout=6s";

    @Order(1)
    @RegisterExtension
    final StrictFabric fabric = new StrictFabric();

    @Order(2)
    @RegisterExtension
    final Rig rig = new Rig(Route.SOCKET_TCP);

    private final Inbox inbox = new Inbox();
    private ConnectionManager sender;
    private ConnectionManager receiver;

    @ParameterizedTest
    @CsvSource({
        "DEAF, 1, no message has come over card0",
        "LONGEST_MESSAGE, 1500, no message has come over card0",
        "HOLDS_READS, 1, a read has had no answer over card0"
    })
    void aFabricThatDoesNotJoinTheEndsGivesWayToSocketsWithTheReason(StrictFabric.Value fault, long value, String why) {
        fabric.set(fault, value);
        Contact contact = open("verbs", OR_SOCKETS, BRIEF);
        var parcels = sender.publish("parcels", Parcel.class);

        Connection connection = parcels.connect(contact);

        assertThat(connection.transport()).isEqualTo("socket");
        assertThat(reason(connection, "verbs")).contains("after 1 s", why, "fabric.device");
        deliver(parcels, List.of(Shape.SMALL, Shape.LARGE));
    }

    @Test
    void aRequiredFabricThatDoesNotJoinTheEndsFailsWithTheReasonAndIsNotTriedAgain() {
        fabric.set(DEAF, 1);
        Contact contact = open("efa", "", BRIEF);

        assertThatThrownBy(() -> sender.connect(contact))
                .isNotInstanceOf(DeadlineException.class)
                .hasMessageContainingAll("fabric/efa", "the peer is out of reach", "security group");
    }

    @Test
    void aFabricThatCannotSendIsPassedOverAndNotTriedForEachDialler() {
        fabric.set(BROKEN, 2);

        Connection connection = connect(open("verbs", OR_SOCKETS, ""));
        long tries = fabric.get(StrictFabric.Value.DOMAINS);
        connect(rig.listen(rig.manager(AttrList.parse("fabric.provider=local|verbs"))));

        assertThat(fabric.get(StrictFabric.Value.DOMAINS)).isEqualTo(tries);

        assertThat(reason(connection, "verbs")).contains("a send was refused: Cannot allocate memory");
    }

    @Test
    void theConnectionTellsItsDeviceAndAnotherDeviceIsAnotherConnection() {
        Contact contact = open("verbs", "", "");

        assertThat(connect(contact).device()).hasValue("card0");
        assertThat(sender.publish("parcels", Parcel.class, AttrList.parse("fabric.device=card1"))
                        .connect(contact)
                        .device())
                .hasValue("card1");
    }

    @Test
    void aFabricThatGoesDeafIsNoticedThoughIdleAndTheRedialLosesNothing() {
        Publication<Parcel> parcels = publish(open("verbs", OR_SOCKETS + ", peer-timeout=1s", ""));
        Connection first = sender.connections().get(0);
        parcels.awaitHandled(Parcel.submit(sender, parcels, Shape.LARGE), PATIENCE);

        fabric.set(DEAF, 1);
        parcels.awaitHandled(Parcel.submit(sender, parcels, Shape.SMALL), PATIENCE);

        inbox.assertHolds(List.of(Shape.LARGE, Shape.SMALL));
        assertThat(first.transport()).isEqualTo("fabric/verbs");
        assertThat(sender.connections()).extracting(Connection::transport).containsExactly("socket");
    }

    @Test
    void aCardThatIsRemovedIsLetGoAndThePeerHearsWhy() {
        Contact contact = open("verbs", "", "fabric.device=card1");
        var notices = new CopyOnWriteArrayList<String>();
        sender.onNotice(notice -> notices.add(notice.toString()));
        connect(contact);
        long pinned = fabric.get(PINNED);

        fabric.set(StrictFabric.Value.REMOVED, 2);

        patiently()
                .until(() ->
                        notices.toString().matches(".*it closed the connection: .* on card1: the card has gone.*"));
        patiently().until(() -> fabric.get(PINNED) <= pinned / 2);
    }

    @Test
    void aRedialGoesOnUntilARequiredFabricIsBack() {
        Publication<Parcel> parcels = publish(open("verbs", "peer-timeout=1s, redial-timeout=forever", BRIEF));
        Connection first = sender.connections().get(0);

        fabric.set(DEAF, 1);
        long last = Parcel.submit(sender, parcels, Shape.SMALL);
        patiently().until(() -> !first.isOpen());
        // Each proof sends one message, which is lost.
        long lost = fabric.get(StrictFabric.Value.LOST);
        patiently().until(() -> fabric.get(StrictFabric.Value.LOST) > lost + 2);
        fabric.set(DEAF, 0);

        parcels.awaitHandled(last, PATIENCE);
        inbox.assertHolds(List.of(Shape.SMALL));
    }

    @ParameterizedTest
    @CsvSource({OR_SOCKETS + ", socket", "transport=fabric, fabric/verbs"})
    void aFabricThatPassesItsProofAndThenFailsTwiceIsPassedOverUnlessRequired(String transport, String last) {
        Contact contact = open("verbs", transport, "");
        // An end counts the failures that it finds first, so the second at one end comes by the third at the latest.
        Connection connection = connect(contact);
        int failures = 0;
        for (; failures < 3 && connection.transport().equals("fabric/verbs"); failures++) {
            Connection doomed = connection;
            fabric.set(BROKEN, 2);
            patiently().until(() -> !doomed.isOpen() && receiver.connections().isEmpty());
            fabric.set(BROKEN, 0);
            connection = connect(contact);
        }

        assertThat(failures).isGreaterThanOrEqualTo(2);
        assertThat(connection.transport()).isEqualTo(last);
    }

    @ParameterizedTest
    @ValueSource(strings = {"verbs", "efa", "cxi", "opx"})
    void aCutInMidPullBreaksNoRuleAndLosesNothing(String provider) {
        Relay relay = rig.relay(open(provider, "", ""));
        var parcels = publish(relay.contact());
        Connection first = sender.connections().get(0);
        fabric.set(HOLDS_READS, 1);
        long last = Parcel.submit(sender, parcels, Shape.LARGE);
        patiently().until(() -> receiver.statistics().pulls().chunksInFlight() > 0);

        relay.suspend();
        patiently().until(() -> !first.isOpen() && sender.connections().isEmpty());
        fabric.set(HOLDS_READS, 0);
        relay.resume();

        parcels.awaitHandled(last, PATIENCE);
        inbox.assertHolds(List.of(Shape.LARGE));
    }

    @Test
    void bodiesThatCannotBeRegisteredTravelAsMessagesAndOnlyInsideTheWindow() {
        var parcels = publish(open(
                "verbs",
                "",
                "pull.period=2h, pull.windows=0ms..1ms, pull.base="
                        + Instant.now().plusSeconds(3600)));
        fabric.set(PIN_LIMIT, fabric.get(PINNED) + 2 * MIB);
        // The lanes of the ports' self-tests may yet give back 1.5 MiB, so each large part exceeds the sum.
        List<Shape> shapes = List.of(Shape.blocks(20 * MIB + 1, 100, 5 * MIB), Shape.SMALL, Shape.array(4 * MIB));
        long before = fabric.get(READ_BYTES);

        shapes.forEach(shape -> Parcel.submit(sender, parcels, shape));
        patiently().until(() -> receiver.statistics().pulls().waiting() > 0);
        patiently().during(MOMENT).until(() -> inbox.arrivals().isEmpty());
        receiver.reschedule(AttrList.empty());
        parcels.awaitHandled(shapes.size(), PATIENCE);

        inbox.assertHolds(shapes);
        assertThat(fabric.get(READ_BYTES) - before)
                .as("only the small block is read")
                .isBetween(100L, 1000L);
    }

    private Contact open(String provider, String shared, String receiverOnly) {
        AttrList settings =
                AttrList.parse(shared).with("fabric.provider", provider).with("fabric.library", fabric.library());
        sender = rig.manager(settings);
        receiver = rig.manager(settings.merge(AttrList.parse(receiverOnly)));
        receiver.subscribe("parcels", Parcel.class, AttrList.parse("delivery=at-least-once"))
                .onEvent(inbox);
        return rig.listen(receiver);
    }

    private Connection connect(Contact contact) {
        return sender.connect(contact);
    }

    private Publication<Parcel> publish(Contact contact) {
        Publication<Parcel> parcels = sender.publish("parcels", Parcel.class);
        parcels.connect(contact);
        return parcels;
    }

    private void deliver(Publication<Parcel> parcels, List<Shape> shapes) {
        shapes.forEach(shape -> parcels.awaitHandled(Parcel.submit(sender, parcels, shape), PATIENCE));
        inbox.assertHolds(shapes);
    }

    private static String reason(Connection connection, String provider) {
        return connection.rejected().stream()
                .filter(status -> status.name().equals("fabric/" + provider))
                .findFirst()
                .orElseThrow()
                .reason()
                .orElseThrow();
    }
}
