package io.tidegate.internal.client;

import io.tidegate.DynamicEvent;
import io.tidegate.PeerLostException;
import io.tidegate.Publication;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.base.Text;
import io.tidegate.internal.channel.receive.HeldEvent;
import io.tidegate.internal.channel.send.PublishedStream;
import io.tidegate.internal.log.EventRecord;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.Futures;
import io.tidegate.internal.task.HandlerThread;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Publishes the events that a manager's subscriptions have given up on. A letter may have to wait for room, so they are
 * sent in order on a thread of their own, and an event counts as finished only once its letter is submitted. Thread-safe.
 */
final class DeadLetters {

    /** For a stream that the program does not publish itself. Its readers may come long after the failure. */
    private static final AttrList OWN_STREAM = AttrList.parse("retain=1000, log=\"\", key=\"\"");

    private final Publications publications;
    private final AttrList settings;
    private final Set<Publication<?>> own = ConcurrentHashMap.newKeySet();

    private final ThreadPoolExecutor inOrder = new ThreadPoolExecutor(
            0,
            1,
            5,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            work -> new HandlerThread("tidegate-dead-letters", work));

    DeadLetters(Publications publications, AttrList managerSettings) {
        this.publications = publications;
        this.settings = managerSettings.merge(OWN_STREAM);
    }

    void send(String stream, HeldEvent event, String reason) {
        inOrder.execute(() -> {
            TidegateException failure = null;
            try {
                if (event.cursor.isOwn() && event.cursor.stream().equals(stream)) {
                    return; // a letter that a pattern has taken, and failed on, must not come round again
                }
                Publisher<?> publisher = publications.find(stream).orElseGet(() -> publish(stream));
                try {
                    submit(publisher, event, reason);
                } catch (PeerLostException oneOfSeveral) {
                    submit(publisher, event, reason);
                }
            } catch (RuntimeException e) {
                failure = new TidegateException(
                        "event " + event.sequence + " of stream " + event.cursor.stream()
                                + " could not be sent to the dead-letter stream " + stream + ": " + e.getMessage(),
                        e);
            } finally {
                event.letterSent(failure);
            }
        });
    }

    /** Lets the letters so far be submitted, by a deadline. */
    void flush(Deadline deadline) {
        if (inOrder.getPoolSize() > 0) {
            Futures.await(inOrder.submit(() -> true), Duration.ofNanos(deadline.remaining()));
        }
    }

    /** Ends the streams that it has made. */
    void close() {
        own.forEach(Publication::end);
    }

    private Publisher<?> publish(String stream) {
        PublishedStream letters = publications.streams.prepare(stream, DynamicEvent.class, settings);
        letters.isOwedFromStart = true;
        Publisher<?> made = publications.open(letters, DynamicEvent.class);
        own.add(made);
        return made;
    }

    private static <T> void submit(Publisher<T> publisher, HeldEvent event, String reason) {
        AttrList failure = AttrList.empty()
                .with("failure.stream", event.cursor.stream())
                .with("failure.publisher", event.cursor.publisher().name())
                .with("failure.sequence", event.sequence)
                .with("failure.reason", Text.printable(reason));
        AttrList all = EventRecord.attributes(event.record, 0).merge(failure);
        publisher.submit(
                event.decode(publisher.type), all.toBytes().length <= EventRecord.ATTRIBUTES_LIMIT ? all : failure);
    }
}
