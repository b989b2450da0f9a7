package io.tidegate.cli.stage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The files that processes on this host have open or mapped for writing, as far as Linux's {@code /proc} shows them to this user. Immutable. */
record OpenFiles(Set<Stat.Id> written, long takenAt, long tookNanos) {
    /** A shared map that may be written: its device's two numbers, and its inode. */
    private static final Pattern MAPPED = Pattern.compile("\\S+ .w.s \\S+ (\\p{XDigit}+):(\\p{XDigit}+) (\\d+)");

    private static final long FRESH_NANOS = 50_000_000;

    static OpenFiles now() {
        long start = System.nanoTime();
        Set<Stat.Id> written = new HashSet<>();
        ProcessHandle.allProcesses()
                .map(process -> Path.of("/proc", Long.toString(process.pid())))
                .forEach(process -> {
                    try (Stream<Path> descriptors = Files.list(process.resolve("fd"));
                            Stream<String> maps = Files.lines(process.resolve("maps"), ISO_8859_1)) {
                        descriptors.forEach(descriptor -> add(descriptor, written));
                        maps.map(MAPPED::matcher)
                                .filter(Matcher::lookingAt)
                                .map(OpenFiles::idOf)
                                .forEach(written::add);
                    } catch (IOException | UncheckedIOException hiddenOrGone) {
                        // What cannot be seen cannot be allowed for.
                    }
                });
        return new OpenFiles(written, System.nanoTime(), System.nanoTime() - start);
    }

    /** Looks again, unless that was done a moment ago. */
    OpenFiles refreshed() {
        return System.nanoTime() - takenAt < Math.max(FRESH_NANOS, tookNanos) ? this : now();
    }

    boolean isWritten(Stat stat) {
        return written.contains(stat.id());
    }

    private static Stat.Id idOf(Matcher map) {
        long major = Long.parseLong(map.group(1), 16);
        long minor = Long.parseLong(map.group(2), 16);
        return new Stat.Id(
                (minor & 0xFF) | (major << 8) | ((minor & ~0xFFL) << 12), Long.parseUnsignedLong(map.group(3)));
    }

    /** The bits of a descriptor's link tell how it was opened. */
    private static void add(Path descriptor, Set<Stat.Id> written) {
        try {
            if ((Stat.of(descriptor).mode() & 0200) != 0) {
                written.add(new Stat.Id((Long) Files.getAttribute(descriptor, "unix:dev"), (Long)
                        Files.getAttribute(descriptor, "unix:ino")));
            }
        } catch (IOException closed) {
            // It writes no more.
        }
    }
}
