package io.tidegate.tests.rules;

import static io.tidegate.tests.support.Shape.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.ConnectionManager;
import io.tidegate.Publication;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Rig;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Retained events, and the memory that they take. */
interface RetentionChecks {
    @Test
    default void retainedEventsThatAreTooLongForALateJoinersLinkAllArriveBeforeTheClose(Rig rig) {
        var origin = new Origin(rig, "retain=300");
        origin.submit(300, 40_000, 0);

        var late = new Taker(origin.subscriber("piggyback-limit=32KiB, queue=64KiB"));
        rig.onlyConnection(origin.manager);
        origin.publication.end();
        origin.publication.close();

        late.assertEndsWith(1, 300);
    }

    @Test
    default void theyAlsoArriveWhileTheManagerCloses(Rig rig) {
        var origin = new Origin(rig, "retain=200");
        origin.submit(200, 8000, 0);
        origin.publication.end();

        var late = new Taker(origin.subscriber("piggyback-limit=1KiB, queue=16KiB"));
        origin.manager.close();

        late.assertEndsWith(1, 200);
    }

    @Test
    default void theCopiesOfRetainedEventsThatAreTooLongForALinkAreNotMappedInTheLoop(Rig rig) throws IOException {
        var origin = WatchedMemory.installFor(rig.file("plugin"), () -> new Origin(rig, "retain=20"));
        origin.submit(20, 40_000, 0);
        WatchedMemory.CALLERS.clear();

        var late = new Taker(origin.subscriber("piggyback-limit=32KiB"));
        rig.onlyConnection(origin.manager);
        origin.publication.end();

        late.assertEndsWith(1, 20);
        assertThat(WatchedMemory.CALLERS).isNotEmpty().allMatch("tidegate-memory"::equals);
    }

    @Test
    default void aStreamThatRetainsBlocksWhichItsManagerReceivedLeavesRoomToReceiveMore(Rig rig) {
        var origin = new Origin(rig, "");
        ConnectionManager manager = rig.manager("memory.receive=4MiB, memory.send=4MiB");
        Publication<Job> onward = manager.publish("onward", Job.class, AttrList.parse("retain=100"));
        var forwarder = new Taker(Mode.HANDLER, origin.subscriber(manager), (job, info) -> onward.submit(job));

        origin.submit(12, 0, MIB);
        origin.publication.end();

        forwarder.assertEndsWith(1, 12);
        var late = new Taker(rig.manager("").subscribe("onward", Job.class).from(rig.listen(manager)));
        onward.end();
        late.assertEndsWith(9, 12);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    default void retainedEventsGiveWayToNewOnes(boolean inBlocks, Rig rig) {
        var origin = new Origin(rig, "retain=100, memory.send=4MiB, submit-timeout=45s");

        origin.submit(40, inBlocks ? 0 : 250_000, inBlocks ? 250_000 : 0);

        var late = new Taker(origin.subscriber(""));
        rig.onlyConnection(origin.manager);
        origin.publication.end();
        assertThat(late.awaitEnd()).isEmpty();
        assertThat(late.sequences())
                .hasSizeBetween(8, 16)
                .isEqualTo(Seen.range(41 - late.seen().size(), 40));
    }
}
