package io.tidegate.cli.stream;

import io.tidegate.EventInfo;
import io.tidegate.Notice;
import io.tidegate.Peer;
import io.tidegate.cli.base.Messages;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Says where the output of {@code sub} departs from the stream: missed events, repeats, and publishers that return or
 * restart. The library itself warns of a loss. The main thread brings the events, and the manager's thread the notices.
 */
final class Gaps implements AutoCloseable {
    private static final Executor AFTER_A_SECOND =
            CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS, Runnable::run);

    private final String stream;
    private final boolean dials;
    private final Tally missed;
    private final Tally repeats;
    private volatile boolean incomplete;

    // These belong to the thread of the notices.
    private final Set<String> away = new HashSet<>();
    private @Nullable Peer latest;

    Gaps(String stream, boolean dials) {
        this.stream = stream;
        this.dials = dials;
        missed = tally("missed ", "");
        repeats = tally("got ", " again, which a lost subscriber or connection may have had already");
    }

    void note(EventInfo event) {
        if (event.missed() > 0) {
            missed.add(event.missed());
        }
        if (event.restarted()) {
            Messages.say("publisher " + event.publisher().name() + " of '" + stream
                    + "' has restarted, or its source has; whatever was not sent is lost");
        }

        if (event.redelivered()) {
            repeats.add(1);
        }
        if (event.restarted() || (event.missed() > 0 && !event.lossy())) {
            incomplete = true;
        }
    }

    void note(Notice notice) {
        if (notice.kind() == Notice.Kind.PEER_LOST) {
            away.add(notice.peer().id());
        } else if (notice.kind() == Notice.Kind.PUBLISHER_JOINED) {
            joined(notice.peer());
        }
    }

    /** Returns whether anything was lost that the user did not ask to lose. */
    boolean isIncomplete() {
        return incomplete;
    }

    @Override
    public void close() {
        missed.flush();
        repeats.flush();
    }

    private void joined(Peer publisher) {
        if (dials && latest != null && !latest.id().equals(publisher.id())) {
            away.clear();
            Messages.say("publisher " + latest.name() + " of '" + stream + "' has restarted as " + publisher.name());
        } else if (away.remove(publisher.id())) {
            Messages.forget(); // or losing it again, in the same words, would go unsaid
            Messages.say("publisher " + publisher.name() + " of '" + stream + "' is back");
        }
        latest = publisher;
    }

    private Tally tally(String before, String after) {
        return new Tally(
                AFTER_A_SECOND,
                count -> Messages.say(before + Messages.count(count, "event") + " of '" + stream + "'" + after));
    }
}
