package io.tidegate.evpath.net;

import io.tidegate.ClosedException;
import io.tidegate.DeadlineException;
import io.tidegate.PeerLostException;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.evpath.layout.Layout;
import io.tidegate.evpath.record.RecordWriter;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.task.FailureLog;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Sends events to one EVPath stone, on the thread that submits them. Thread-safe: the lock guards the rest.
 *
 * @param <T> the event type
 */
public final class Sender<T> {
    private final ReentrantLock lock = new ReentrantLock();
    private final RecordWriter<T> writer;
    private final Duration submitTimeout;
    private final Duration closeTimeout;
    private final OutgoingConnection line;
    private final long stone;
    private final AtomicBoolean closed = new AtomicBoolean();
    private long sent;
    private @Nullable TidegateException broken;

    public Sender(String target, Class<T> type, Layout layout, AttrList settings) {
        settings.validate(Keys.OF_BRIDGE);
        this.writer = new RecordWriter<>(layout, type);
        this.submitTimeout = settings.get(Keys.SUBMIT_TIMEOUT);
        this.closeTimeout = settings.get(Keys.CLOSE_TIMEOUT);
        Deadline deadline = Deadline.after(settings.get(Keys.CONNECT_TIMEOUT));
        Dial dial = Dial.to(target, deadline);
        this.line = dial.line();
        this.stone = dial.stone();
        try {
            line.write(writer.announcement(), deadline);
        } catch (IOException e) {
            throw lose(e);
        }
    }

    public void submit(T event, AttrList attributes) {
        Deadline deadline = Deadline.after(submitTimeout);
        if (!lock(deadline)) {
            throw notTaken(deadline, "");
        }
        try {
            if (closed.get()) {
                throw new ClosedException("the bridge to " + this + " is closed");
            } else if (broken != null) {
                throw FailureLog.rethrown(broken, 0);
            }
            write(writer.event(stone, event, attributes), deadline);
        } finally {
            lock.unlock();
        }
    }

    private void write(ByteBuffer frame, Deadline deadline) {
        try {
            line.write(frame, deadline);
            sent++;
        } catch (InterruptedIOException e) {
            if (frame.position() == 0) {
                throw notTaken(deadline, "");
            }
            lose(new IOException("an event was given up half sent"));
            throw notTaken(deadline, "; half of it was sent, so the connection is closed");
        } catch (IOException e) {
            throw lose(e);
        }
    }

    private TidegateException notTaken(Deadline deadline, String more) {
        return Thread.currentThread().isInterrupted()
                ? new TidegateException("interrupted while waiting for " + this + " to take an event" + more)
                : new DeadlineException(
                        this + " had not taken an event after " + deadline + " (submit-timeout)" + more);
    }

    private TidegateException lose(IOException cause) {
        line.close();
        TidegateException failure = cause instanceof ClosedChannelException
                ? new ClosedException("the bridge to " + this + " is closed")
                : new PeerLostException("lost " + this + ": " + cause.getMessage() + "; " + doubt(), cause);
        broken = failure;
        return failure;
    }

    private String doubt() {
        return "EVPath does not tell how many it took of the " + sent + " sent";
    }

    public void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        Deadline deadline = Deadline.after(closeTimeout);
        boolean interrupted = Thread.interrupted();
        boolean locked = lock(deadline);
        try (line) {
            if (!locked) {
                throw new SocketTimeoutException("it was still being sent an event");
            } else if (broken == null) {
                line.finish(deadline);
            }
        } catch (SocketTimeoutException e) {
            throw new DeadlineException(
                    "gave up on " + this + " after " + deadline + " (close-timeout): " + e.getMessage());
        } catch (IOException e) {
            throw new PeerLostException("lost " + this + " before it had read everything; " + doubt(), e);
        } finally {
            if (locked) {
                lock.unlock();
            }
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private boolean lock(Deadline deadline) {
        try {
            return lock.tryLock() || lock.tryLock(deadline.remaining(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    @Override
    public String toString() {
        return "EVPath stone " + stone + " at " + line.name;
    }
}
