package io.tidegate.cli.stage;

import io.tidegate.cli.stage.Wire.Kind;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Keeps sending what has settled in a growing source, until a transfer fails or the process is stopped. The main thread owns it. */
final class Watch {
    private static final long LOOK_NANOS = 500_000_000;

    /** A file that is not stored, or not removed, is offered again after this. */
    private static final long RETRY_NANOS = 60_000_000_000L;

    /** One transfer, which reports for itself. It returns null if it ended early. */
    interface Pass {
        Sender.@Nullable Outcome send(Set<Path> chosen) throws InterruptedException, IOException;
    }

    /** An entry as it was last seen, and when to send it. */
    private record Seen(long digest, long dueAt) {}

    private final Sources sources;
    private final long settleNanos;
    private final boolean removes;
    private final Snapshot digests = new Snapshot();
    private final Omissions omissions = new Omissions(new Totals());
    private final long origin = System.nanoTime();
    private Map<Long, Seen> seen = new HashMap<>();

    /** @param removes whether files are removed once sent, so that one which is open for writing has not settled */
    Watch(Sources sources, Duration settle, boolean removes) {
        this.sources = sources;
        this.removes = removes;
        settleNanos = settle.toNanos();
    }

    /** The first transfer is empty: it finds the receiver. */
    void run(Pass pass) throws InterruptedException, IOException {
        for (Sender.Outcome outcome = pass.send(Set.of()); outcome != null; ) {
            long began = now();
            List<Walk.Found> due = look(outcome.folder());
            long took = now() - began;
            if (!due.isEmpty()) {
                outcome = send(due, pass);
            }
            // A large tree is listed for a tenth of the time.
            TimeUnit.NANOSECONDS.sleep(Math.max(LOOK_NANOS, 10 * took));
        }
    }

    private Sender.@Nullable Outcome send(List<Walk.Found> due, Pass pass) throws InterruptedException, IOException {
        Set<Path> chosen = new HashSet<>();
        for (Walk.Found found : due) {
            for (Path path = found.path(); path != null && chosen.add(path); ) {
                path = path.getParent();
            }
        }
        Sender.Outcome outcome = pass.send(chosen);
        for (Walk.Found found : due) {
            boolean done =
                    found.entry().kind() == Kind.ENTER || (!removes && outcome != null && outcome.hasStored(found));
            seen.put(
                    found.entry().origin(),
                    new Seen(digests.digest(found), done ? Long.MAX_VALUE : now() + RETRY_NANOS));
        }
        return outcome;
    }

    /** Settling is timed here, as a file system's clock may be another host's. */
    private List<Walk.Found> look(ReceiverFolder receiver) {
        Map<Long, Seen> current = new HashMap<>();
        List<Walk.Found> due = new ArrayList<>();
        try (var walk = new Walk(sources, receiver)) {
            for (Walk.Found found = walk.next(); found != null; found = walk.next()) {
                Kind kind = found.entry().kind();
                if (kind == Kind.OMITTED) {
                    omissions.cannotSend(found.path(), found.problem());
                } else if (kind != Kind.LEAVE) {
                    long digest = digests.digest(found);
                    Seen last = seen.get(found.entry().origin());
                    Seen entry = last != null && last.digest == digest ? last : new Seen(digest, now() + settleNanos);
                    current.put(found.entry().origin(), entry);
                    if (entry.dueAt <= now()) {
                        due.add(found);
                    }
                }
            }
        }
        seen = current;
        if (removes && !due.isEmpty()) {
            OpenFiles open = OpenFiles.now();
            due.removeIf(found -> open.isWritten(Objects.requireNonNull(found.stat())));
        }
        return due;
    }

    private long now() {
        return System.nanoTime() - origin;
    }
}
