package io.tidegate.tests.rules;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.tidegate.ConnectionManager;
import io.tidegate.Publication;
import io.tidegate.tests.support.Rig;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What submitting and joining take, counted in buffers and bytes. Both ends are in this JVM, and so both count. */
interface CostChecks {
    record Grid(double[] cells) {}

    @ParameterizedTest
    @ValueSource(ints = {8_000, 1_000_000})
    default void joinersThatDoNotReadShareOneCopyOfWhatIsRetained(int bytes, Rig rig) {
        int retained = 16_000_000;
        var origin = new Origin(rig, "retain=10000");
        origin.submit(retained / bytes, bytes, 0);
        ConnectionManager manager = rig.manager("queue=64KiB, memory.receive=2MiB");
        rig.route.assertRan(manager.connect(origin.contact));
        long blocks = origin.manager.statistics().sendMemoryUsed();
        long before = memoryInUse();

        for (int joiner = 0; joiner < 10; joiner++) {
            origin.subscriber(manager).open();
        }
        patiently()
                .until(() -> manager.statistics().subscriptions().stream().allMatch(joiner -> joiner.received() > 0));

        assertThat(origin.publication.statistics())
                .hasSize(10)
                .allMatch(account -> account.queued() == retained / bytes);
        assertThat(origin.manager.statistics().sendMemoryUsed()).isEqualTo(blocks);
        assertThat(memoryInUse() - before).isLessThan(retained);
    }

    @Test
    default void submittingLongArraysMakesNoDirectBuffers(Rig rig) {
        var origin = new Origin(rig, "");
        Publication<Grid> grids = origin.manager.publish("grids", Grid.class);
        rig.manager("").subscribe("grids", Grid.class).from(origin.contact).onEvent(grid -> {});
        rig.onlyConnection(origin.manager);
        var grid = new Grid(new double[10_000]);
        BufferPoolMXBean direct = directBuffers();

        // Only rises are added up, as a collection may free other tests' buffers meanwhile.
        long made = 0;
        for (int event = -50; event < 200; event++) {
            long before = direct.getCount();
            grids.awaitHandled(grids.submit(grid), PATIENCE);
            made += event < 0 ? 0 : Math.max(0, direct.getCount() - before);
        }

        assertThat(made)
                .as("direct buffers, of which a pool may still want a few")
                .isLessThan(4);
    }

    @Test
    default void joiningACrowdedStreamAllocatesNoMoreThanJoiningAQuietOne(Rig rig) {
        var origin = new Origin(rig, "");
        ConnectionManager manager = rig.manager("");
        long amongFew = allocatedByOneJoin(origin, manager);
        rig.onlyConnection(manager);
        IntStream.range(0, 1800).forEach(joiner -> origin.subscriber(manager).open());

        long amongMany = allocatedByOneJoin(origin, manager);

        // A copy of the subscribers' list would take at least 4 bytes for each.
        assertThat(amongMany).isPositive().isLessThan(amongFew + 1800 * 2);
    }

    /** Returns the median of some joins, which leaves out a table that doubles and a pool that grows. */
    private static long allocatedByOneJoin(Origin origin, ConnectionManager manager) {
        var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        var costs = new long[51];
        for (int join = 0; join < costs.length; join++) {
            long[] ids = threads.getAllThreadIds();
            int expected = origin.publication.subscribers() + 1;
            long before = LongStream.of(threads.getThreadAllocatedBytes(ids)).sum();
            origin.subscriber(manager).open();
            origin.publication.awaitSubscribers(expected, PATIENCE);
            costs[join] = LongStream.of(threads.getThreadAllocatedBytes(ids)).sum() - before;
        }
        Arrays.sort(costs);
        return costs[costs.length / 2];
    }

    private static long memoryInUse() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed()
                + directBuffers().getMemoryUsed();
    }

    private static BufferPoolMXBean directBuffers() {
        return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .filter(pool -> pool.getName().equals("direct"))
                .findAny()
                .orElseThrow();
    }
}
