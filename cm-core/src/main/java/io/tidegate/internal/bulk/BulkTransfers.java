package io.tidegate.internal.bulk;

import io.tidegate.internal.loop.LoopScheduler;
import io.tidegate.schedule.Schedule;
import io.tidegate.spi.MemorySupplier;
import java.util.List;
import java.util.concurrent.Executor;

/** What all connections of a manager share for their large events. Each part names its own thread. */
public record BulkTransfers(LoopScheduler loop, PullCoordinator pulls, ReceiveMemory memory, SenderHolds holds) {
    /** Makes the parts. {@code mapper} runs the mapping of memory, outside the loop. */
    public static BulkTransfers create(
            LoopScheduler loop,
            Schedule schedule,
            PullTrace trace,
            Executor mapper,
            long memoryCap,
            List<MemorySupplier> suppliers) {
        var pulls = new PullCoordinator(loop, schedule, trace);
        var memory = new ReceiveMemory(loop, pulls, mapper, memoryCap, suppliers);
        return new BulkTransfers(loop, pulls, memory, new SenderHolds(loop));
    }
}
