package io.tidegate.internal.bulk;

import io.tidegate.internal.loop.LoopScheduler;
import io.tidegate.internal.memory.BlockPool;
import io.tidegate.schedule.Schedule;
import io.tidegate.spi.MemorySupplier;
import java.util.List;
import java.util.concurrent.Executor;

/**
 * What all connections of a manager share for their large events. Each part names its own thread.
 *
 * @param mapper runs what may take long, outside the loop
 * @param packed has the copies of finely strided selections, apart from {@code memory.send} so that no submit waits for them
 */
public record BulkTransfers(
        LoopScheduler loop,
        PullCoordinator pulls,
        ReceiveMemory memory,
        SenderHolds holds,
        Executor mapper,
        BlockPool packed) {

    public static BulkTransfers create(
            LoopScheduler loop,
            Schedule schedule,
            PullTrace trace,
            Executor mapper,
            long memoryCap,
            List<MemorySupplier> suppliers) {
        var pulls = new PullCoordinator(loop, schedule, trace);
        var memory = new ReceiveMemory(loop, pulls, mapper, memoryCap, suppliers);
        var packed =
                new BlockPool("the memory for packing", 2 * ServedSelections.PACKED_BYTES, true, suppliers, () -> {});
        return new BulkTransfers(loop, pulls, memory, new SenderHolds(loop), mapper, packed);
    }
}
