package io.tidegate.benchmarks.product;

import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.LongStream;

/** What processes have used so far. */
final class Usage {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private Usage() {}

    /** Returns the heap bytes that this thread has allocated. */
    static long allocatedHere() {
        return THREADS.getCurrentThreadAllocatedBytes();
    }

    /** Returns the heap bytes that the other live threads have allocated. */
    static long allocatedByOthers() {
        return LongStream.of(THREADS.getAllThreadIds())
                .filter(id -> id != Thread.currentThread().getId())
                .map(id -> Math.max(0, THREADS.getThreadAllocatedBytes(id)))
                .sum();
    }

    /** Returns the nanoseconds that each thread of a process has run. The process's own total counts only in ticks. */
    static Map<Path, Long> running(long pid) throws IOException {
        Map<Path, Long> nanos = new HashMap<>();
        try (DirectoryStream<Path> threads = Files.newDirectoryStream(Path.of("/proc", Long.toString(pid), "task"))) {
            for (Path thread : threads) {
                try {
                    String line = Files.readString(thread.resolve("schedstat"));
                    nanos.put(thread, Long.parseLong(line.substring(0, line.indexOf(' '))));
                } catch (NoSuchFileException ended) {
                    nanos.remove(thread);
                }
            }
        }
        return nanos;
    }

    /** Returns the nanoseconds that the threads of a process have run since an earlier look. */
    static long ranSince(long pid, Map<Path, Long> before) throws IOException {
        return running(pid).entrySet().stream()
                .mapToLong(thread -> thread.getValue() - before.getOrDefault(thread.getKey(), 0L))
                .sum();
    }
}
