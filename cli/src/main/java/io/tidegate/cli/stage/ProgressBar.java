package io.tidegate.cli.stage;

import io.tidegate.Connection;
import io.tidegate.ConnectionManager;
import io.tidegate.Task;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.stage.Wire.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The sender's line on a terminal. Any thread may report bytes; the manager's task thread draws, under the lock. */
final class ProgressBar implements AutoCloseable {
    private static final Duration PERIOD = Duration.ofMillis(200);
    private static final int CELLS = 10;

    private final AtomicLong transferred = new AtomicLong();
    private final AtomicLong spared = new AtomicLong();
    private volatile long total = -1;
    private boolean closed;
    private @Nullable Task task;

    /** Starts to draw, if standard error is a terminal, and otherwise to log the long waits. */
    void start(ConnectionManager manager, Connection connection, Supplier<Walk> walks) {
        if (!isTerminal()) {
            task = WindowLog.start(manager, connection);
            return;
        }
        var counter = new Thread(() -> total = count(walks), "tidegate-stage-count");
        counter.setDaemon(true);
        counter.start();
        long start = System.nanoTime();
        task = manager.every(PERIOD, () -> draw((System.nanoTime() - start) / 1e9, connection.nextWindow()));
    }

    void transferred(long bytes) {
        transferred.addAndGet(bytes);
    }

    /** Counts bytes that the receiver already had. */
    void spared(long bytes) {
        spared.addAndGet(bytes);
    }

    @Override
    public void close() {
        synchronized (this) {
            closed = true;
            Messages.status("");
        }
        if (task != null) {
            task.close();
        }
    }

    /** The rate is the mean since the start, so that the estimate allows for the time between windows. */
    private synchronized void draw(double seconds, Optional<Duration> nextWindow) {
        if (closed) {
            return;
        }
        long all = total;
        long done = transferred.get() + spared.get();
        double rate = transferred.get() / seconds;
        int percent = all < 0 ? 0 : done >= all ? 100 : (int) (100.0 * done / all);
        int filled = percent * CELLS / 100;
        String eta = percent == 100 ? "syncing" : "ETA " + (all < 0 || rate == 0 ? "--" : time((all - done) / rate));
        Messages.status("[" + "#".repeat(filled) + "-".repeat(CELLS - filled) + "] " + percent + "% of "
                + (all < 0 ? "?" : Totals.size(all)) + "  " + Totals.size((long) rate) + "/s  " + eta
                + nextWindow
                        .map(wait -> "  next window in " + time(wait.toMillis() / 1e3))
                        .orElse(""));
    }

    static String time(double seconds) {
        long whole = (long) seconds;
        if (whole >= 3600) {
            return String.format(Locale.ROOT, "%dh%02dm", whole / 3600, whole / 60 % 60);
        }
        if (whole >= 60) {
            return String.format(Locale.ROOT, "%dm%02ds", whole / 60, whole % 60);
        }
        return whole >= 10 ? whole + "s" : String.format(Locale.ROOT, "%.1fs", seconds);
    }

    private static long count(Supplier<Walk> walks) {
        long bytes = 0;
        // The walk that sends reports what is wrong.
        try (Walk walk = walks.get()) {
            for (Walk.Found found = walk.next(); found != null; found = walk.next()) {
                bytes += found.entry().kind() == Kind.FILE ? found.entry().size() : 0;
            }
        }
        return bytes;
    }

    /** Java's console speaks of standard input and output only. */
    private static boolean isTerminal() {
        try {
            String device = Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString();
            return (device.startsWith("/dev/pts/") || device.startsWith("/dev/tty"))
                    && !"dumb".equals(System.getenv("TERM"));
        } catch (IOException notLinux) {
            return false;
        }
    }
}
