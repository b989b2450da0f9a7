package io.tidegate.tests.conformance;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Shape.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.FormatException;
import io.tidegate.TidegateException;
import io.tidegate.tests.support.Parcel;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Shape;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** What can be bridged is, and what cannot is an error at both ends that says why. */
interface RefusalChecks {
    record Old(String sensor, int count, float value, String dropped, Block cells) {}

    record New(Block cells, double value, long count, String sensor, Instant added) {}

    record Clashing(String sensor, List<String> count) {}

    @Test
    default void fieldsAreMatchedByNameWhenAddedRemovedReorderedAndWidened(Rig rig) {
        Rig.Pair pair = rig.pair();
        var subscription = pair.receiver().subscribe("readings", New.class).open();
        var readings = pair.publish("readings", Old.class);

        for (int bytes : new int[] {8, 2 * MIB}) {
            try (Block cells = pair.sender().allocate(bytes)) {
                cells.put(bytes - 8, new long[] {bytes});
                readings.submit(new Old("t1", -7, 1.5f, "x".repeat(bytes), cells));
            }

            New event = subscription.next(PATIENCE);
            assertThat(event).isEqualTo(new New(event.cells(), 1.5, -7, "t1", null));
            var tail = new long[1];
            event.cells().get(bytes - 8, tail);
            assertThat(tail).containsExactly(bytes);
        }
    }

    @Test
    default void anUnbridgeableFormatIsNamedAtBothEndsWhenThePublisherDials(Rig rig) {
        Rig.Pair pair = rig.pair();
        var subscription = pair.receiver().subscribe("readings", Clashing.class).open();
        var readings = pair.sender().publish("readings", Old.class);

        assertNamesTheField(() -> readings.connect(pair.contact()));
        assertNamesTheField(() -> subscription.next(PATIENCE));

        readings.close();
        pair.publish("readings", Clashing.class).submit(new Clashing("t1", List.of("one")));
        assertThat(subscription.next(PATIENCE)).isEqualTo(new Clashing("t1", List.of("one")));
    }

    @Test
    default void anUnbridgeableFormatIsNamedAtBothEndsWhenTheSubscriberDials(Rig rig) {
        ConnectionManager publisher = rig.manager("");
        ConnectionManager subscriber = rig.manager("");
        Contact contact = rig.listen(publisher);
        var readings = publisher.publish("readings", Old.class);

        assertNamesTheField(() ->
                subscriber.subscribe("readings", Clashing.class).from(contact).open());
        assertNamesTheField(() -> readings.awaitSubscribers(1, PATIENCE));

        subscriber.subscribe("readings", New.class).from(contact).open();
        readings.awaitSubscribers(1, PATIENCE);
        rig.onlyConnection(subscriber);
    }

    private static void assertNamesTheField(ThrowingCallable call) {
        assertThatThrownBy(call).isInstanceOf(FormatException.class).hasMessageContaining("count");
    }

    @Test
    default void anEventThatCanNeverFitIsRefusedAtBothEndsWithTheSizes(Rig rig) {
        Rig.Pair pair = rig.pair("", "memory.receive=4MiB");
        var subscription = pair.receiver().subscribe("parcels", Parcel.class).open();
        var parcels = pair.publish("parcels", Parcel.class);

        long refused = pair.submit(parcels, List.of(Shape.blocks(6 * MIB)));

        for (ThrowingCallable wait : List.<ThrowingCallable>of(
                () -> subscription.next(PATIENCE), () -> parcels.awaitHandled(refused, PATIENCE))) {
            assertThatThrownBy(wait)
                    .isInstanceOf(TidegateException.class)
                    .hasMessageContaining("memory.receive")
                    .hasMessageFindingMatch("6 ?MiB|6291456")
                    .hasMessageFindingMatch("4 ?MiB|4194304");
        }
        pair.submit(parcels, List.of(Shape.LARGE));
        assertThat(subscription.next(PATIENCE).verify()).isEqualTo(Shape.LARGE);
    }

    @Test
    default void aWrongKeyIsRefusedNamingItsSourceAndTheRightOneStillGetsIn(Rig rig) throws IOException {
        Path key = Files.writeString(rig.file("key"), "not the key that the listener has");
        Files.setPosixFilePermissions(key, PosixFilePermissions.fromString("rw-------"));
        Rig.Pair pair = rig.pair();
        // With no deadline to fall back on, only a refusal can end the dial.
        ConnectionManager stranger = rig.manager("connect-timeout=forever, key-file=" + key);

        assertThatThrownBy(() -> stranger.connect(pair.contact()))
                .isInstanceOf(TidegateException.class)
                .hasMessageContaining(key.toString());

        assertThat(pair.receiver().connections()).isEmpty();
        rig.route.assertRan(pair.sender().connect(pair.contact()));
    }
}
