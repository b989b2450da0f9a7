package io.tidegate.cli.stream;

import io.tidegate.ConnectionManager;
import io.tidegate.DynamicEvent;
import io.tidegate.LogReader;
import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.Messages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The events of one log, or of all those in a folder, in the order of their times. It belongs to one thread. */
final class MergedLogs implements AutoCloseable {
    private final List<LogReader<DynamicEvent>> logs = new ArrayList<>();
    private final Queue<Head> heads =
            new PriorityQueue<>(Comparator.comparing(Head::time).thenComparingInt(Head::index));
    private @Nullable Head current;

    private record Head(Instant time, int index) {}

    MergedLogs(ConnectionManager manager, Path folder) {
        for (Path log : find(folder)) {
            logs.add(manager.readLog(log, DynamicEvent.class));
            lineUp(logs.size() - 1);
        }
    }

    List<LogReader<DynamicEvent>> logs() {
        return logs;
    }

    /** Returns the log whose event is next, which the caller then reads; or null at the end. */
    @Nullable
    LogReader<DynamicEvent> advance() {
        if (current != null) {
            lineUp(current.index);
        }
        current = heads.poll();
        return current == null ? null : logs.get(current.index);
    }

    @Override
    public void close() {
        logs.forEach(LogReader::close);
    }

    private void lineUp(int index) {
        logs.get(index).nextTime().ifPresent(time -> heads.add(new Head(time, index)));
    }

    private static List<Path> find(Path folder) {
        try {
            List<Path> entries = entriesOf(folder);
            if (isLog(entries)) {
                return List.of(folder);
            }
            List<Path> found = new ArrayList<>();
            for (Path inner : entries) {
                if (Files.isDirectory(inner) && isLog(entriesOf(inner))) {
                    found.add(inner);
                }
            }
            if (found.isEmpty()) {
                throw new InputException(
                        folder + " holds no log: neither it nor a folder in it has a file named *.events");
            }
            return found;
        } catch (NotDirectoryException e) {
            throw new InputException(folder + " is a file; name the folder of the log");
        } catch (IOException e) {
            throw new InputException("cannot read " + folder + ": " + Messages.reason(e));
        }
    }

    private static boolean isLog(List<Path> entries) {
        return entries.stream().anyMatch(entry -> entry.toString().endsWith(".events") && Files.isRegularFile(entry));
    }

    private static List<Path> entriesOf(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.sorted().toList();
        }
    }
}
