package io.tidegate.cli.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Ends the processes of a run. They are known by a variable that they inherit, which finds even one whose parent has gone. Where there
 * is no {@code /proc}, it finds only those that it is given. Any thread may call it.
 */
final class MarkedProcesses {
    static final String VARIABLE = "TIDEGATE_WORKFLOW";

    private static final Duration GRACE = Duration.ofSeconds(5);
    private static final int ROUNDS = 4;
    private static final long POLL_NANOS = 20_000_000;

    private MarkedProcesses() {}

    /** Ends those whose mark begins so, and some others: with SIGTERM, and then with SIGKILL. */
    static void end(String mark, List<ProcessHandle> others) {
        // A process may start another just before it goes, so it looks again.
        for (int round = 0; round < ROUNDS; round++) {
            Set<ProcessHandle> found = Stream.concat(
                            others.stream(), ProcessHandle.allProcesses().filter(process -> hasMark(process, mark)))
                    .flatMap(process -> Stream.concat(Stream.of(process), process.descendants()))
                    .filter(MarkedProcesses::isRunning)
                    .collect(Collectors.toSet());
            if (found.isEmpty()) {
                return;
            }
            found.forEach(round == 0 ? ProcessHandle::destroy : ProcessHandle::destroyForcibly);
            long deadline = System.nanoTime() + GRACE.toNanos();
            while (found.stream().anyMatch(MarkedProcesses::isRunning) && System.nanoTime() - deadline < 0) {
                LockSupport.parkNanos(POLL_NANOS);
            }
            others = List.copyOf(found);
        }
    }

    private static boolean hasMark(ProcessHandle process, String mark) {
        return ("\0" + read(process, "environ")).contains("\0" + VARIABLE + "=" + mark);
    }

    /** To Java, a process is alive until its parent reaps it, which in a container may be never. */
    private static boolean isRunning(ProcessHandle process) {
        return process.isAlive() && !read(process, "status").contains("\nState:\tZ");
    }

    private static String read(ProcessHandle process, String file) {
        try {
            return Files.readString(Path.of("/proc", Long.toString(process.pid()), file), ISO_8859_1);
        } catch (IOException goneOrNotOurs) {
            return "";
        }
    }
}
