package io.tidegate.flink;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.DynamicEvent;
import io.tidegate.EventCodec;
import io.tidegate.EventInfo;
import io.tidegate.Health;
import io.tidegate.Notice;
import io.tidegate.PeerLostException;
import io.tidegate.Receipt;
import io.tidegate.Statistics;
import io.tidegate.SubscriberStatistics;
import io.tidegate.Subscription;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.Task;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Subscribes to one split, on a thread of its own, and queues what comes for the reader. That thread owns the fields that are
 * neither final nor volatile; any thread may call the methods that are not private.
 */
final class SplitFetcher<T> {
    private static final Logger LOG = LoggerFactory.getLogger(TidegateSource.class);
    private static final Duration POLL = Duration.ofMillis(50);
    private static final int QUEUE_LENGTH = 256;
    private static final int QUEUE_BYTES = 4 << 20;

    /** What the reader takes, in order. */
    sealed interface Item<T> {}

    /** An event. Its receipt is null if a log keeps it. */
    record Event<T>(
            T value, long sequence, long bytes, @Nullable Receipt receipt) implements Item<T> {}

    /** No event follows, unless a later publication continues the log. Every event up to the sequence has come. */
    record End<T>(long sequence) implements Item<T> {}

    /** A loss that the source was told to tolerate. */
    record Loss<T>() implements Item<T> {}

    record Failure<T>(Throwable cause) implements Item<T> {}

    /** Another log is at the split's contact. The split's own may have moved. */
    private static final class Displaced extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private final PublisherSplit split;
    private final SourceSettings<T> settings;
    private final ConnectionManager manager;
    private final SplitLocator locator;
    private final Runnable wake;
    private final EventCodec<T> codec;
    private final BlockCopier blocks = new BlockCopier();
    private final BlockingQueue<Item<T>> queue = new ArrayBlockingQueue<>(QUEUE_LENGTH);
    private final Semaphore room = new Semaphore(QUEUE_BYTES);
    private final Thread thread;

    private volatile Contact contact;
    private volatile boolean stopped;
    /** Until its publisher is lost, a subscription stays with it, whatever the contact leads to by now. */
    private volatile boolean mayHaveRedialled;

    private long position;
    private boolean ended;
    private boolean keepsPlace;

    SplitFetcher(
            PublisherSplit split,
            SourceSettings<T> settings,
            ConnectionManager manager,
            StreamDirectory directory,
            Runnable wake) {
        this.split = split;
        this.settings = settings;
        this.manager = manager;
        this.wake = wake;
        locator = new SplitLocator(directory, split, settings.discoveryInterval());
        codec = EventCodec.of(settings.type());
        contact = Contact.parse(split.contact());
        position = split.position();
        ended = split.ended();
        thread = new Thread(this::run, "tidegate-flink-" + split.splitId());
        thread.setDaemon(true);
    }

    void start() {
        thread.start();
    }

    @Nullable
    Item<T> poll() {
        Item<T> item = queue.poll();
        if (item instanceof Event<T> event) {
            room.release(charge(event.bytes));
        }
        return item;
    }

    Contact contact() {
        return contact;
    }

    /** Returns whether it has left its publisher, and all that it queued has been taken. */
    boolean isFinished() {
        return !thread.isAlive() && queue.isEmpty();
    }

    void stop() {
        stopped = true;
        thread.interrupt();
    }

    void awaitStopped(Duration timeout) throws InterruptedException {
        thread.join(timeout.toMillis());
    }

    private void run() {
        try {
            try {
                follow();
            } catch (RuntimeException | Error e) {
                if (!stopped) {
                    put(new Failure<>(e));
                }
            }
        } catch (InterruptedException e) {
            LOG.debug("stopped reading {}", split.splitId());
        }
        wake.run();
    }

    private void follow() throws InterruptedException {
        Task listening = manager.onNotice(this::noticed);
        try {
            if (!ended || !split.hasLog()) {
                readToEnd(); // a publisher that has ended may still be waiting for receipts
            }
            while (split.hasLog() && !settings.isBounded()) {
                Thread.sleep(settings.discoveryInterval().toMillis());
                readToEnd();
            }
        } finally {
            listening.close();
        }
    }

    private void noticed(Notice notice) {
        if (notice.kind() == Notice.Kind.PUBLISHER_LOST
                && notice.stream().filter(split.stream()::equals).isPresent()) {
            mayHaveRedialled = true;
        }
    }

    private void readToEnd() throws InterruptedException {
        try {
            // One that has ended has most likely gone, and only a log is worth waiting for.
            Duration patience = ended && !split.hasLog() ? Duration.ZERO : settings.redialTimeout();
            SplitLocator.Sighting sighting = locator.find(contact, patience);
            contact = sighting.contact();
            long last = sighting.stream().lastSequence();
            if (!ended || !split.hasLog() || last != position) {
                ended &= !split.hasLog();
                if (split.hasLog() && position == PublisherSplit.UNREAD) {
                    beginInLog(sighting.stream().firstSequence());
                }
                read(last);
            }
        } catch (Displaced e) {
            readToEnd(); // the locator asks the other contacts, and tells of the replacement if it is at none
        } catch (PeerLostException e) {
            lose(e);
            end(position);
        }
    }

    /** A publisher tells what has been trimmed only to a start that is a sequence, so any other is checked here. */
    private void beginInLog(long firstKept) throws InterruptedException {
        long trimmed = firstKept - 1 - split.owedAfter();
        if (trimmed > 0 && !split.start().matches("[0-9]+")) {
            lose(new TidegateException(trimmed + " events of " + describe() + " were missed before event " + firstKept
                    + ": log.keep has trimmed them"));
        }
        if (split.start().equals("earliest")) {
            // As a sequence, it is told of any trimming from now on. The listing may be older than the split.
            position = Math.max(firstKept - 1, split.owedAfter());
        }
    }

    /** Reads until the end, which covers at least the events up to {@code last}, though a filter may hide them. */
    private void read(long last) throws InterruptedException {
        keepsPlace = !split.hasLog();
        if (keepsPlace) {
            checkPlace(); // first, as a publisher with nothing to send may leave once it has a subscriber
        }
        mayHaveRedialled = false;
        Subscription<T> subscription = subscribe();
        try {
            takeUntil(subscription, subscription::whenDelivered);
            end(last);
            // The publisher ends the stream only after the last receipt, and sends the events again after a break.
            takeUntil(subscription, subscription::whenEnded);
        } finally {
            boolean interrupted = Thread.interrupted(); // leaving waits until the publisher has been told
            if (keepsPlace) {
                subscription.close();
            } else {
                subscription.unsubscribe();
            }
            if (interrupted) {
                thread.interrupt();
            }
        }
    }

    private void end(long last) throws InterruptedException {
        if (!ended) {
            ended = true;
            position = Math.max(position, last);
            put(new End<>(position));
        }
    }

    private Subscription<T> subscribe() {
        AttrList terms = AttrList.parse(settings.subscription())
                .with("overflow", "block")
                .with("start", position == PublisherSplit.UNREAD ? split.start() : Long.toString(position + 1));
        if (!split.hasLog()) {
            terms = terms.with("delivery", "at-least-once").with("subscriber", split.subscriber());
        }
        SubscriptionBuilder<T> builder =
                manager.subscribe(split.stream(), settings.type(), terms).from(contact);
        for (String filter : settings.filters()) {
            builder = builder.where(filter);
        }
        try {
            return builder.open();
        } catch (DeadlineException e) {
            throw absent(e);
        }
    }

    private PeerLostException absent(DeadlineException cause) {
        return new PeerLostException("lost the publisher of stream " + split.stream() + ": " + cause.getMessage());
    }

    /** A place only moves on. If the job went back to an older checkpoint, the publisher has let go of the events since. */
    private void checkPlace() throws InterruptedException {
        Statistics figures;
        try {
            figures = manager.statistics(contact);
        } catch (DeadlineException e) {
            throw absent(e);
        }
        long released = figures.publications().stream()
                .flatMap(publication -> publication.subscribers().stream())
                .filter(account -> account.name().equals(split.subscriber()))
                .mapToLong(SubscriberStatistics::delivered)
                .sum();
        if (released > split.emitted()) {
            lose(new TidegateException(describe() + " has no log, and has let go of " + (released - split.emitted())
                    + " events that this checkpoint lacks; restore the latest one"));
        }
    }

    /** A subscription tells each failure once: to {@code poll}, or to the future, which it then replaces. */
    private void takeUntil(Subscription<T> subscription, Supplier<CompletableFuture<?>> condition)
            throws InterruptedException {
        CompletableFuture<?> reached = condition.get();
        while (!stopped) {
            Throwable failure = reached.isCompletedExceptionally()
                    ? reached.handle((none, thrown) -> thrown).join()
                    : null;
            if (failure != null) {
                failed(subscription, failure instanceof CompletionException ? failure.getCause() : failure);
                reached = condition.get();
            } else if (reached.isDone() && !reached.isCompletedExceptionally()) {
                return;
            } else {
                takeOne(subscription);
            }
        }
        throw new InterruptedException();
    }

    private void takeOne(Subscription<T> subscription) throws InterruptedException {
        boolean replaced = locator.wasReplaced(); // before the poll, which takes what the old log had sent
        T value;
        try {
            value = subscription.poll(POLL);
        } catch (TidegateException e) {
            failed(subscription, e);
            return;
        }
        if (value == null) {
            if (replaced) {
                throw new Displaced();
            } else if (split.hasLog() && mayHaveRedialled) {
                locator.watch(contact); // another log at that contact sends nothing until it has a new event
            }
            return;
        }
        EventInfo info = subscription.info();
        if (info.origin() != split.origin()) {
            // The successor took this for its subscriber. Left with the place, it reports its events as lost too.
            keepsPlace &= !settings.toleratesLoss();
            throw split.hasLog() ? new Displaced() : SplitLocator.replacement(split, contact);
        }
        Receipt receipt = split.hasLog() ? null : info.defer();
        ended &= info.sequence() <= position; // one that was given up may be back
        if (info.sequence() > position && (info.missed() > 0 || info.restarted())) {
            lose(new TidegateException(describeGap(info)));
        }
        position = Math.max(position, info.sequence());
        if (value instanceof DynamicEvent dynamic) {
            value = settings.type().cast(blocks.copy(dynamic));
        }
        long bytes = codec.sizeOf(value);
        room.acquire(charge(bytes));
        put(new Event<>(value, info.sequence(), bytes, receipt));
    }

    private String describeGap(EventInfo info) {
        if (info.missed() == 0) {
            return "the source of " + describe() + " was restarted before event " + info.sequence();
        }
        return info.missed() + " events of " + describe() + " were missed before event " + info.sequence()
                + (split.hasLog()
                        ? ": log.keep has trimmed them"
                        : ": it has no log, and did not keep them for this job")
                + ", or they could not be read, or never reached the publisher";
    }

    /** Goes on if only some events are lost, and that is tolerated. */
    private void failed(Subscription<T> subscription, @Nullable Throwable cause) throws InterruptedException {
        String message = "cannot read all of " + describe() + ": " + cause;
        if (stopped) {
            throw new InterruptedException();
        } else if (!(cause instanceof PeerLostException)
                && subscription.health().state() != Health.State.FAILED) {
            lose(new TidegateException(message, cause));
        } else if (cause instanceof PeerLostException lost) {
            throw lost;
        } else {
            throw new TidegateException(message, cause); // if a successor refused, the next attempt tells of that
        }
    }

    /** After the end nothing is owed, so nothing can be lost. */
    private void lose(TidegateException loss) throws InterruptedException {
        if (ended) {
            return;
        } else if (!settings.toleratesLoss()) {
            throw new TidegateException(
                    loss.getMessage() + "; to go on without those events, build the source with tolerateLoss()", loss);
        }
        LOG.warn("going on after a loss: {}", loss.getMessage());
        put(new Loss<>());
    }

    private void put(Item<T> item) throws InterruptedException {
        queue.put(item);
        wake.run();
    }

    private static int charge(long bytes) {
        return (int) Math.min(bytes, QUEUE_BYTES);
    }

    private String describe() {
        return "stream " + split.stream() + " at " + contact;
    }
}
