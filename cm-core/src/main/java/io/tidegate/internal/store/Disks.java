package io.tidegate.internal.store;

import io.tidegate.internal.settings.Start;
import java.nio.file.Path;
import java.time.Instant;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongSupplier;

/**
 * What a manager's logs need of the world.
 *
 * @param threads runs work that blocks on a disk
 * @param clock the time, in microseconds since 1970
 */
public record Disks(Function<Path, LogFolder> folders, Executor threads, LongSupplier clock) {
    public static final Disks REAL = new Disks(
            DiskFolder::new,
            new ThreadPoolExecutor(
                    0, Integer.MAX_VALUE, 5, TimeUnit.SECONDS, new SynchronousQueue<>(), Disks::newThread),
            () -> Start.micros(Instant.now()));

    private static Thread newThread(Runnable work) {
        var thread = new Thread(work, "tidegate-log");
        thread.setDaemon(true);
        return thread;
    }
}
