package io.tidegate.cli.stage;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;

/** The files that processes on this host have open for writing, as far as Linux's {@code /proc} shows them to this user. Immutable. */
record OpenFiles(Set<Stat.Id> written) {
    static OpenFiles now() {
        Set<Stat.Id> written = new HashSet<>();
        ProcessHandle.allProcesses().forEach(process -> {
            try (Stream<Path> descriptors = Files.list(Path.of("/proc", Long.toString(process.pid()), "fd"))) {
                descriptors.forEach(descriptor -> add(descriptor, written));
            } catch (IOException | UncheckedIOException hiddenOrGone) {
                // What cannot be seen cannot be allowed for.
            }
        });
        return new OpenFiles(written);
    }

    boolean isWritten(Stat stat) {
        return written.contains(stat.id());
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
