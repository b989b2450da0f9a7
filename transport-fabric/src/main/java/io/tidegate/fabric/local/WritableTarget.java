package io.tidegate.fabric.local;

import io.tidegate.fabric.nativecalls.Libc;
import io.tidegate.fabric.provider.Exposure;
import io.tidegate.fabric.ring.Ring;
import io.tidegate.spi.Segment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Memory that a peer on this host may write with {@code process_vm_writev}. The kernel knows nothing of the grant, so it needs no closing. */
record WritableTarget(Segment segment, Ring peerRing, int peerPid) implements Exposure {
    private static final long LOOK_NANOS = 200_000_000;

    /** Targets whose writer may be stopped in mid-write. Were one unmapped, the write could land in whatever came in its place. */
    private static final List<WritableTarget> ABANDONED = new ArrayList<>();

    @Override
    public long address() {
        return Libc.addressOf(segment.slab().buffer()) + segment.offset();
    }

    @Override
    public long key() {
        return 0;
    }

    @Override
    public void release() {}

    @Override
    public void abandon() {
        synchronized (ABANDONED) {
            ABANDONED.add(this);
            if (ABANDONED.size() == 1) {
                var keeper = new Thread(WritableTarget::keepUntilSafe, "tidegate-late-writes");
                keeper.setDaemon(true);
                keeper.start();
            }
        }
    }

    private static void keepUntilSafe() {
        for (boolean any = true; any; ) {
            LockSupport.parkNanos(LOOK_NANOS);
            synchronized (ABANDONED) {
                ABANDONED.removeIf(target -> target.peerRing.isClosed()
                        || ProcessHandle.of(target.peerPid).isEmpty());
                any = !ABANDONED.isEmpty();
            }
        }
    }
}
