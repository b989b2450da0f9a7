package io.tidegate.internal.publish;

import io.tidegate.Connection;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.Publication;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.loop.SpinLock;
import io.tidegate.internal.settings.Keys;
import io.tidegate.internal.text.FailureLog;
import io.tidegate.internal.wire.EventFrame;
import io.tidegate.internal.wire.WireFormat;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A publication as its user sees it: the way from {@code submit} to the feeds, and the waits. Thread-safe. */
final class Publisher<T> implements Publication<T> {
    private static final byte[] NO_ATTRIBUTES = {};

    final Outflow outflow;

    private final Loop loop;
    private final SpinLock lock;
    private final Packer<T> packer;
    private final Duration submitTimeout;
    private final Consumer<Publisher<?>> onClosed;
    private volatile boolean settled;

    Publisher(Outflow.Shared shared, String stream, Class<T> type, AttrList settings, Consumer<Publisher<?>> onClosed) {
        this.packer = new Packer<>(type, shared.formats());
        this.outflow = new Outflow(shared, stream, settings, packer.fixedFormat());
        this.loop = shared.loop();
        this.lock = outflow.lock;
        this.submitTimeout = settings.get(Keys.SUBMIT_TIMEOUT);
        this.onClosed = onClosed;
    }

    @Override
    public String stream() {
        return outflow.stream;
    }

    @Override
    public long submit(T event) {
        Objects.requireNonNull(event, "event");
        lock.lock();
        try {
            Feed sole = outflow.sole;
            if (sole != null) {
                WireFormat format = packer.formatOf(event);
                if (!format.holdsBlocks && sole.takeDirect(packer, event, format, outflow.sequence + 1)) {
                    return ++outflow.sequence;
                }
            }
        } finally {
            lock.unlock();
        }
        return distribute(event, NO_ATTRIBUTES);
    }

    @Override
    public long submit(T event, AttrList attributes) {
        if (attributes.isEmpty()) {
            return submit(event);
        }
        byte[] bytes = attributes.toBytes();
        if (bytes.length > EventFrame.ATTRIBUTES_LIMIT) {
            throw new IllegalArgumentException("an event's attributes take " + bytes.length
                    + " bytes, over the limit of " + EventFrame.ATTRIBUTES_LIMIT + "; move the bulk into the event");
        }
        return distribute(Objects.requireNonNull(event, "event"), bytes);
    }

    /** Encodes an event once and gives it to every feed, or to none, waiting outside the lock for room in all. */
    private long distribute(T event, byte[] attributes) {
        Parcel parcel = null;
        Deadline deadline = null;
        try {
            while (true) {
                long seen = outflow.changed.epoch();
                WireFormat format;
                Feed blocker;
                boolean excused;
                lock.lock();
                try {
                    blocker = outflow.blocker();
                    excused = blocker != null && blocker.channel.isWaitingForWindow();
                    format = packer.formatOf(event);
                    if (blocker == null && parcel != null) {
                        return hand(parcel);
                    }
                    if (blocker == null && packer.pack(event, format, attributes, outflow.inlineLimit)) {
                        parcel = packer.parcel(format, attributes);
                        return parcel != null ? hand(parcel) : hand(packer.frame());
                    }
                } finally {
                    lock.unlock();
                }
                if (blocker == null) {
                    parcel = packer.spill(event, format, attributes, outflow.shared.memory(), submitTimeout);
                    continue;
                }
                loop.checkMayWait("submit");
                deadline = deadline == null ? Deadline.after(submitTimeout) : deadline;
                if (!loop.await(outflow.changed, seen, deadline, excused)) {
                    throw new DeadlineException(blocker.who() + " had no room for an event of stream " + stream()
                            + " within " + deadline + " (submit-timeout)");
                }
            }
        } finally {
            if (parcel != null) {
                parcel.release();
            }
        }
    }

    private long hand(ByteBuffer frame) {
        long sequence = ++outflow.sequence;
        EventFrame.putSequence(frame, 0, sequence);
        for (Feed feed : outflow.feeds) {
            feed.take(frame, sequence);
        }
        return sequence;
    }

    private long hand(Parcel parcel) {
        long sequence = ++outflow.sequence;
        parcel.number(sequence);
        for (Feed feed : outflow.feeds) {
            feed.take(parcel, sequence);
        }
        return sequence;
    }

    @Override
    public Connection connect(Contact subscriber) {
        loop.checkMayWait("connect");
        return Invitation.of(outflow, subscriber).await();
    }

    @Override
    public int subscribers() {
        return outflow.read(outflow::subscribers);
    }

    @Override
    public void awaitSubscribers(int count, Duration timeout) {
        Deadline deadline = Deadline.after(timeout);
        for (long seen = outflow.changed.epoch(); !outflow.read(() -> has(count)); seen = outflow.changed.epoch()) {
            loop.checkMayWait("awaitSubscribers");
            if (!loop.await(outflow.changed, seen, deadline, false)) {
                throw new DeadlineException("stream " + stream() + " had " + subscribers() + " of " + count
                        + " subscribers after " + deadline);
            }
        }
    }

    private boolean has(int subscribers) {
        outflow.checkOpen();
        TidegateException refusal = outflow.refusal;
        outflow.refusal = null;
        if (refusal != null && outflow.subscribers() < subscribers) {
            throw FailureLog.rethrown(refusal, 0);
        }
        return outflow.subscribers() >= subscribers;
    }

    @Override
    public void awaitHandled(long sequence, Duration timeout) {
        Deadline deadline = Deadline.after(timeout);
        Set<Feed> asked = new HashSet<>();
        List<Feed> late = awaitAll("awaitHandled", deadline, () -> {
            if (sequence > outflow.sequence) {
                throw new IllegalArgumentException(
                        "event " + sequence + " of stream " + stream() + " has not been submitted");
            }
            TidegateException failure = outflow.failures.takeUpTo(sequence);
            if (failure != null) {
                throw failure;
            }
            List<Feed> behind = outflow.lacking(feed -> feed.hasHandled(sequence));
            behind.stream().filter(asked::add).forEach(feed -> feed.askWhenHandled(sequence));
            return behind;
        });
        if (!late.isEmpty()) {
            throw new DeadlineException(late.get(0).who() + " had not handled event " + sequence + " of stream "
                    + stream() + " after " + deadline);
        }
    }

    @Override
    public void end() {
        outflow.change(() -> {
            if (!outflow.ended) {
                outflow.checkOpen();
                outflow.finish(true);
            }
        });
    }

    @Override
    public void close() {
        beginClose();
        if (!loop.inLoop() && !settled) {
            finishClose(Deadline.after(outflow.settings.get(Keys.CLOSE_TIMEOUT)));
        }
    }

    /** Takes no more events. */
    void beginClose() {
        outflow.change(() -> outflow.finish(false));
    }

    /** Waits until the subscribers have everything, and throws if some events will never get there. */
    void finishClose(Deadline deadline) {
        boolean interrupted = Thread.interrupted();
        String why = "within " + deadline + " (close-timeout)";
        try {
            awaitAll("close", deadline, () -> outflow.lacking(feed -> feed.channel.received));
        } catch (TidegateException e) {
            interrupted |= Thread.interrupted();
            why = "before closing was interrupted";
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
        String when = why;
        loop.call(() -> {
            outflow.change(() -> outflow.lacking(feed -> feed.channel.received).forEach(feed -> abort(feed, when)));
            outflow.read(() -> List.copyOf(outflow.invitations)).forEach(Invitation::withdraw);
            onClosed.accept(this);
            settled = true;
        });
        outflow.change(() -> {
            TidegateException failure = outflow.failures.takeUndelivered();
            if (failure != null) {
                throw failure;
            }
        });
    }

    private void abort(Feed feed, String when) {
        if (feed.unhandled() > 0) {
            String message = feed.unhandled() + " events of stream " + stream() + " were not delivered to " + feed.who()
                    + " " + when;
            outflow.failures.add(feed.channel.handled + 1, new DeadlineException(message), true);
        }
        feed.abort();
    }

    /** Waits until {@code behind}, which runs under the lock, is empty. Returns what it was when the time ran out. */
    private List<Feed> awaitAll(String what, Deadline deadline, Supplier<List<Feed>> behind) {
        while (true) {
            long seen = outflow.changed.epoch();
            List<Feed> late = outflow.read(behind);
            if (late.isEmpty()) {
                return late;
            }
            loop.checkMayWait(what);
            boolean excused = outflow.read(() -> late.stream().anyMatch(feed -> feed.channel.isWaitingForWindow()));
            if (!loop.await(outflow.changed, seen, deadline, excused)) {
                return late;
            }
        }
    }

    @Override
    public String toString() {
        return "publication of " + stream();
    }
}
