package io.tidegate.internal.bulk;

import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.schedule.PullScheduler;
import io.tidegate.schedule.Schedule;
import io.tidegate.schedule.Span;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes a manager's pulls as JSON Lines, on a thread of its own so that a slow disk delays no pull. Without a file it
 * does nothing. Times are nanoseconds since the Unix epoch. Thread-safe.
 */
public final class PullTrace {
    private static final Logger LOG = LoggerFactory.getLogger(PullTrace.class);
    private static final int VERSION = 1;
    private static final long YIELD_NANOS = 10_000_000;
    private static final int WAITING_LIMIT = 100_000;
    private static final AttrList LAST = AttrList.empty();

    private final BlockingQueue<AttrList> lines = new LinkedBlockingQueue<>();
    private final AtomicLong skipped = new AtomicLong();
    private final @Nullable Thread writer;
    private @Nullable Span lastWindow;
    private long lastYield;

    /** The event that a line is about, and when it was announced. */
    public record Subject(String peer, String stream, long sequence, long announced) {}

    public PullTrace(Optional<Path> file) {
        writer = file.map(this::startWriter).orElse(null);
        add(line("trace").with("version", VERSION).with("at", now()));
    }

    /** Returns the wall clock. */
    public static long now() {
        Instant now = Instant.now();
        return TimeUnit.SECONDS.toNanos(now.getEpochSecond()) + now.getNano();
    }

    void schedule(String settings) {
        add(line("schedule").with("at", now()).with("settings", settings));
    }

    /** Notes what {@code pull.yield} allows, at most once in 10 ms. */
    synchronized void yielding(PullScheduler<?> scheduler) {
        PullScheduler.Yield state = writer == null ? null : scheduler.yielding();
        if (state != null && Math.abs(now() - lastYield) >= YIELD_NANOS) {
            lastYield = now();
            add(line("yield").with("at", lastYield).with("bytes", state.bytes()).with("queue", state.queueNanos()));
        }
    }

    /** Notes a hold or a pause, which ends now. */
    void span(String type, String peer, long start) {
        add(line(type).with("peer", peer).with("start", start).with("end", now()));
    }

    /** Writes what is left, and closes the file. */
    public void close(Duration timeout) {
        if (writer != null) {
            lines.add(LAST);
            try {
                writer.join(Math.max(1, timeout.toMillis()));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Notes the window of a chunk that starts now, unless the chunk before had the same. */
    synchronized void window(Schedule schedule, long at) {
        Span window = writer == null ? null : schedule.windowAtOrAfter(at);
        if (window != null && !window.equals(lastWindow)) {
            lastWindow = window;
            add(line("window").with("start", window.opens()).with("end", window.shuts()));
        }
    }

    void chunk(Subject subject, long offset, long bytes, long start) {
        if (writer != null) {
            add(line("chunk", subject)
                    .with("offset", offset)
                    .with("bytes", bytes)
                    .with("start", start)
                    .with("end", now()));
        }
    }

    /** {@code start} is 0 for a pull that failed before its first chunk. */
    void pull(Subject subject, long bytes, long start, @Nullable String failure) {
        if (writer != null) {
            long end = now();
            AttrList line = line("pull", subject)
                    .with("bytes", bytes)
                    .with("announced", subject.announced)
                    .with("start", start == 0 ? end : start)
                    .with("end", end);
            add(failure == null ? line : line.with("failure", failure));
        }
    }

    private static AttrList line(String type) {
        return AttrList.empty().with("type", type);
    }

    private static AttrList line(String type, Subject subject) {
        return line(type)
                .with("peer", subject.peer)
                .with("stream", subject.stream)
                .with("sequence", subject.sequence);
    }

    private void add(AttrList line) {
        if (writer != null && lines.size() < WAITING_LIMIT) {
            lines.add(line);
        } else {
            skipped.incrementAndGet();
        }
    }

    private Thread startWriter(Path file) {
        try {
            Writer out = Files.newBufferedWriter(file);
            var thread = new Thread(() -> write(out, file), "tidegate-trace");
            thread.setDaemon(true);
            thread.start();
            return thread;
        } catch (IOException e) {
            String why = e instanceof NoSuchFileException ? "its folder does not exist" : e.toString();
            throw new TidegateException("cannot write the trace " + file + ": " + why, e);
        }
    }

    private void write(Writer out, Path file) {
        try (out) {
            for (AttrList line = lines.take(); !line.isEmpty(); line = lines.take()) {
                out.append(line.toJson()).append('\n');
                if (lines.isEmpty()) {
                    noteSkipped(out);
                    out.flush();
                }
            }
            noteSkipped(out);
        } catch (IOException | InterruptedException e) {
            LOG.warn("the trace {} is incomplete: {}", file, e.toString());
        }
    }

    private void noteSkipped(Writer out) throws IOException {
        long count = skipped.getAndSet(0);
        if (count > 0) {
            out.append(line("skipped").with("lines", count).toJson()).append('\n');
        }
    }
}
