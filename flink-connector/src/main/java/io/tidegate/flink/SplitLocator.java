package io.tidegate.flink;

import io.tidegate.Contact;
import io.tidegate.PeerLostException;
import io.tidegate.StreamInfo;
import io.tidegate.TidegateException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Finds where a split's log or publication is now. It belongs to the split's fetcher thread. */
final class SplitLocator {
    private static final Duration PAUSE = Duration.ofMillis(20);

    private final StreamDirectory directory;
    private final PublisherSplit split;
    private final Duration interval;

    private CompletableFuture<Boolean> replacedThere = CompletableFuture.completedFuture(false);
    private long askedAt;

    /** A contact, and what it says of the split's stream. */
    record Sighting(Contact contact, StreamInfo stream) {}

    SplitLocator(StreamDirectory directory, PublisherSplit split, Duration interval) {
        this.directory = directory;
        this.split = split;
        this.interval = interval;
    }

    /**
     * Asks the last contact, and if that does not help at once, all the others too.
     *
     * @throws PeerLostException if another has taken its place, or it is nowhere within the timeout
     */
    Sighting find(Contact last, Duration timeout) throws InterruptedException {
        replacedThere = CompletableFuture.completedFuture(false);
        askedAt = System.nanoTime();
        var question = directory.ask(last);
        Map<Contact, CompletableFuture<List<StreamInfo>>> open = new HashMap<>(Map.of(last, question));
        // A publisher that seems to be there is heard, however short the timeout.
        CompletableFuture<?> first =
                split.ended() && last.file().map(Files::exists).orElse(true)
                        ? question
                        : CompletableFuture.completedFuture(null);
        boolean replaced = false;
        long began = System.nanoTime();
        for (long rounds = 1; ; ) {
            boolean heard = first.isDone();
            for (Contact contact : List.copyOf(open.keySet())) {
                StreamInfo stream = takeAnswer(open, contact);
                if (stream != null && stream.origin() == split.origin()) {
                    return new Sighting(contact, stream);
                }
                replaced |= stream != null && contact.equals(last);
            }
            Duration waited = Duration.ofNanos(System.nanoTime() - began);
            // A log may have moved, so the others are heard first. Even a timeout of 0 leaves time for one question.
            boolean hopeless = replaced && (!split.hasLog() || (rounds > 1 && open.isEmpty()));
            if (hopeless || (waited.compareTo(timeout) > 0 && rounds > 2 && heard)) {
                throw replaced
                        ? replacement(split, last)
                        : new PeerLostException("lost the publisher of stream " + split.stream() + ": it was not at "
                                + last + " or any other contact within redial-timeout"
                                + (split.hasLog() ? "; publish its log again, and nothing is lost" : ""));
            } else if (waited.compareTo(interval.multipliedBy(rounds)) >= 0) {
                rounds++;
                directory.contacts().forEach(contact -> open.computeIfAbsent(contact, directory::ask));
            }
            Thread.sleep(PAUSE.toMillis());
        }
    }

    /** Asks whether the stream there is still the split's, at most once in an interval, and does not wait. */
    void watch(Contact contact) {
        long now = System.nanoTime();
        if (now - askedAt >= interval.toNanos() && replacedThere.isDone() && !wasReplaced()) {
            askedAt = now;
            replacedThere = directory
                    .ask(contact)
                    .thenApply(streams -> streams.stream()
                            .anyMatch(info -> info.name().equals(split.stream()) && info.origin() != split.origin()))
                    .exceptionally(unanswered -> false); // the subscription reports a publisher that is away
        }
    }

    /** Returns whether {@link #watch} has seen another stream in the split's place, since the last {@link #find}. */
    boolean wasReplaced() {
        return replacedThere.getNow(false);
    }

    private @Nullable StreamInfo takeAnswer(Map<Contact, CompletableFuture<List<StreamInfo>>> open, Contact contact) {
        CompletableFuture<List<StreamInfo>> answer = open.get(contact);
        if (answer == null || !answer.isDone()) {
            return null;
        }
        open.remove(contact);
        try {
            return answer.join().stream()
                    .filter(info -> info.name().equals(split.stream()))
                    .findFirst()
                    .orElse(null);
        } catch (CompletionException e) {
            if (StreamDirectory.isAbsence(e.getCause())) {
                return null;
            }
            throw new TidegateException(
                    "cannot ask " + contact + " for stream " + split.stream() + ": " + e.getCause(), e.getCause());
        }
    }

    static PeerLostException replacement(PublisherSplit split, Contact contact) {
        return new PeerLostException(
                split.hasLog()
                        ? "the log of stream " + split.stream() + " at " + contact
                                + " has been replaced by another, to which the source's position does not apply"
                        : "the publisher of stream " + split.stream() + " at " + contact
                                + " has restarted without a log, so what it still held is lost");
    }
}
