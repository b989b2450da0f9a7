package io.tidegate.cli.stage;

import io.tidegate.cli.base.Messages;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * What a transfer has to tell the user while it goes on. Each notice is printed at once, and queued for the other end.
 * Thread-safe.
 */
final class Notices {
    /** Something that a file system or an owner may not allow, and that the data does not depend on. */
    interface OptionalStep {
        void run() throws IOException;
    }

    private final String prefix;
    private final boolean dryRun;
    private final Set<String> topics = ConcurrentHashMap.newKeySet();
    private final Queue<String> untold = new ConcurrentLinkedQueue<>();
    private final AtomicLong refusals = new AtomicLong();

    Notices(String prefix, boolean dryRun) {
        this.dryRun = dryRun;
        this.prefix = prefix;
    }

    void say(String text) {
        Messages.say(prefix + text);
        untold.add(text);
    }

    /** Says that something was not stored, which makes the transfer incomplete. */
    void refuse(Path path, String reason) {
        refusals.incrementAndGet();
        say((dryRun ? "would" : "did") + " not store " + Names.show(path) + ": " + reason);
    }

    /** Says that an action, such as "keep the time of", was not done. Only its first path is named. */
    void cannot(String action, Path path, String reason) {
        sayOnce(action, "cannot " + action + " " + Names.show(path) + ": " + reason);
    }

    void sayOnce(String topic, String text) {
        if (topics.add(topic)) {
            say(text + " (further cases are not named)");
        }
    }

    void attempt(String action, Path path, OptionalStep step) {
        try {
            step.run();
        } catch (IOException e) {
            cannot(action, path, Messages.reason(e));
        }
    }

    long refusals() {
        return refusals.get();
    }

    @Nullable
    String takeUntold() {
        return untold.poll();
    }
}
