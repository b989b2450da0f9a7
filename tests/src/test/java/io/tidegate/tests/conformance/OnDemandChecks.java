package io.tidegate.tests.conformance;

import static io.tidegate.tests.support.Rig.MOMENT;
import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.DeadlineException;
import io.tidegate.Publication;
import io.tidegate.Pull;
import io.tidegate.PullHold;
import io.tidegate.Ranges;
import io.tidegate.Subscription;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Cube;
import io.tidegate.tests.support.Rig;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A subscriber pulls the ranges that it chooses, and no others. */
public interface OnDemandChecks {
    int SIDE = 64;
    long ROW = 8 * SIDE;
    long PLANE = ROW * SIDE;
    Ranges FLAT_PLANE = Ranges.of(5 * PLANE, PLANE);
    Ranges STRIDED_PLANE = Ranges.of(8 * 5, 8).repeat(SIDE, ROW).repeat(SIDE, PLANE);

    @Test
    default void onlyTheChosenRangesArePulledEvenOfAnEventThatCouldNeverFit(Rig rig) {
        Rig.Pair pair = rig.pair("", "memory.receive=1MiB");
        Subscription<Cube> cubes =
                pair.receiver().subscribe("cubes", Cube.class).pullOnDemand().open();
        Publication<Cube> publication = pair.publish("cubes", Cube.class);
        List<Ranges> chosen = List.of(
                FLAT_PLANE,
                STRIDED_PLANE,
                Ranges.of(3 * PLANE + 2 * ROW + 8, 80).repeat(20, ROW).repeat(30, PLANE),
                Ranges.of(PLANE + 8, PLANE / 2).repeat(20, 2 * PLANE),
                Ranges.of(SIDE * PLANE - 8, 8),
                Ranges.of(0, 0));
        Cube.submit(pair.sender(), publication, 1, SIDE, "");
        Cube.submit(pair.sender(), publication, 2, SIDE, "");
        publication.end();

        assertThat(cubes.next(PATIENCE).cells().length()).isEqualTo(SIDE * PLANE);
        Cube second = cubes.next(PATIENCE);
        assertThatThrownBy(() -> second.cells().getLong(0))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("pullOnDemand");
        chosen.forEach(second::assertPulls);

        assertThat(cubes.next(PATIENCE)).isNull();
        publication.close();
        assertThat(pair.receiver().statistics().pulls().pulledBytes())
                .isEqualTo(chosen.stream().mapToLong(Ranges::length).sum());
        patiently().until(() -> pair.sender().statistics().sendMemoryUsed() == 0);
        assertThat(pair.receiver().statistics().receiveMemoryUsed()).isZero();
    }

    @Test
    default void aHeadComesAtOnceAndItsRangesWaitForTheWindowAndForAHold(Rig rig) {
        Rig.Pair pair = rig.pair("", WindowChecks.Windows.shut().toString());
        Subscription<Cube> cubes =
                pair.receiver().subscribe("cubes", Cube.class).pullOnDemand().open();
        Cube.submit(pair.sender(), pair.publish("cubes", Cube.class), 1, SIDE, "");
        Cube cube = cubes.next(PATIENCE);

        try (Pull flat = cube.cells().pull(FLAT_PLANE);
                Pull strided = cube.cells().pull(STRIDED_PLANE)) {
            assertThatThrownBy(() -> flat.await(MOMENT)).isInstanceOf(DeadlineException.class);
            PullHold hold = pair.sender().holdPulls();
            pair.receiver().reschedule(AttrList.empty());
            assertThatThrownBy(() -> strided.await(MOMENT)).isInstanceOf(DeadlineException.class);
            assertThat(pair.receiver().statistics().pulls().pulledBytes()).isZero();

            hold.close();

            assertThat(flat.await(PATIENCE).getLong(0)).isEqualTo(1 + 5 * SIDE * SIDE);
            assertThat(strided.await(PATIENCE).getLong(8)).isEqualTo(1 + 5 + SIDE);
        }
        cubes.acknowledge();
    }
}
