package io.tidegate.fabric.local;

import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.fabric.provider.LaneSetup;
import io.tidegate.fabric.provider.Provider;
import io.tidegate.fabric.shm.SharedFolder;
import io.tidegate.spi.CarrierHost;
import io.tidegate.spi.Terms;
import io.tidegate.spi.UnavailableException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** One manager's lanes to peers on this host. The list of lanes belongs to the loop. */
public final class LocalProvider implements Provider {
    /** Its name in {@code fabric.provider}. */
    public static final String NAME = "local";

    static final Key<Path> FOLDER = Key.path("fabric.shm-dir").withDefault(Path.of("/dev/shm"));
    static final Key<Boolean> CROSS_MEMORY = Key.bool("fabric.cross-memory").withDefault(true);

    /** The settings that it reads. */
    public static final List<Key<?>> KEYS = List.of(FOLDER, CROSS_MEMORY);

    private static final long SWEEP_DELAY = TimeUnit.MILLISECONDS.toNanos(200);

    private final CarrierHost host;
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean sweepDue = new AtomicBoolean();
    private volatile @Nullable Thread sweeper;
    private LocalLane[] lanes = {};

    /** Touches nothing until it is used. */
    public LocalProvider(CarrierHost host) {
        this.host = host;
    }

    /** Removes what killed processes have left in a manager's folder. */
    public static void sweep(AttrList settings) {
        folder(settings).sweep();
    }

    @Override
    public void check() throws UnavailableException {
        try {
            folder(host.settings()).check();
        } catch (IOException e) {
            throw unavailable(e);
        }
    }

    @Override
    public LaneSetup prepare(Terms terms) throws UnavailableException {
        return new LocalSetup(this, terms);
    }

    @Override
    public boolean poll() {
        boolean worked = false;
        for (LocalLane lane : lanes) {
            worked |= lane.poll();
        }
        for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
            task.run();
            worked = true;
        }
        return worked;
    }

    @Override
    public long prepareToSleep() {
        long nanos = Long.MAX_VALUE;
        for (int i = 0; i < lanes.length && nanos > 0; i++) {
            nanos = Math.min(nanos, lanes[i].prepareToSleep());
        }
        return tasks.isEmpty() ? nanos : 0;
    }

    @Override
    public void awake() {
        for (LocalLane lane : lanes) {
            lane.awake();
        }
    }

    @Override
    public void close() {
        tasks.clear();
        LockSupport.unpark(sweeper);
    }

    /** A peer has gone without closing its ring. Its lock may outlast its socket by a moment, and the loop cannot wait. */
    void sweepSoon() {
        if (sweepDue.compareAndSet(false, true)) {
            Runnable later = () -> {
                LockSupport.parkNanos(SWEEP_DELAY);
                sweepDue.set(false);
                sweep(host.settings());
            };
            var sweeper = new Thread(later, "tidegate-shm-sweep");
            sweeper.setDaemon(true);
            this.sweeper = sweeper;
            sweeper.start();
        }
    }

    void runInLoop(Runnable task) {
        tasks.add(task);
        host.wakeLoop();
    }

    void add(LocalLane lane) {
        lanes = Arrays.copyOf(lanes, lanes.length + 1);
        lanes[lanes.length - 1] = lane;
    }

    void remove(LocalLane lane) {
        lanes = Arrays.stream(lanes).filter(other -> !other.equals(lane)).toArray(LocalLane[]::new);
    }

    static SharedFolder folder(AttrList settings) {
        return new SharedFolder(settings.get(FOLDER));
    }

    static UnavailableException unavailable(IOException cause) {
        String message = cause.getMessage();
        return new UnavailableException(message == null ? cause.toString() : message, cause);
    }
}
