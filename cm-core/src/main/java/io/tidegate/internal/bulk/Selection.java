package io.tidegate.internal.bulk;

import io.tidegate.Block;
import io.tidegate.ClosedException;
import io.tidegate.DeadlineException;
import io.tidegate.PeerLostException;
import io.tidegate.Pull;
import io.tidegate.Ranges;
import io.tidegate.TidegateException;
import io.tidegate.WithdrawnException;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.LoopScheduler;
import io.tidegate.internal.loop.Signal;
import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.task.FailureLog;
import io.tidegate.internal.wire.IncomingBody;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One pull of chosen ranges, at the receiver: it waits its turn, is asked for, and is then offered and pulled as a body of its
 * own. Its monitor guards the result, which the program takes; the rest belongs to the loop.
 */
final class Selection implements Pull {
    final UnpulledBody whole;

    /** Its offsets are those of the whole body. */
    final Ranges ranges;

    /** Keeps the whole body at its sender. */
    private final PooledBlock lease;

    private final Consumer<Selection> onEnded;
    private final LoopScheduler loop;
    private final Signal changed = new Signal();
    private @Nullable IncomingPull pull;
    private @Nullable PooledBlock block;
    private @Nullable TidegateException failure;
    private boolean closed;

    Selection(UnpulledBody whole, Ranges ranges, PooledBlock lease, Consumer<Selection> onEnded) {
        this.whole = whole;
        this.ranges = ranges;
        this.lease = lease;
        this.onEnded = onEnded;
        loop = whole.offer.connection.shared.loop();
    }

    @Override
    public Block await(Duration timeout) {
        Deadline deadline = loop.deadline(timeout);
        while (true) {
            long seen = changed.epoch();
            Block result = result();
            if (result != null) {
                return result;
            }
            if (deadline.remaining() > 0) {
                loop.checkMayWait("a pull");
            }
            if (!loop.await(changed, seen, deadline, false)) {
                throw new DeadlineException(describe() + " had not come after " + deadline
                        + "; a pull waits for its window, for the publisher's holds, and for room in memory.receive");
            }
        }
    }

    @Override
    public void close() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
            if (block != null) {
                block.close();
            } else if (failure == null) {
                loop.execute(this::refuse);
            }
        }
        changed.raise();
    }

    synchronized boolean isClosed() {
        return closed;
    }

    synchronized @Nullable TidegateException failure() {
        return failure;
    }

    /** Hands over what has arrived, unless it is closed. */
    synchronized @Nullable PooledBlock take() {
        PooledBlock taken = closed ? null : block;
        closed = true;
        return taken;
    }

    boolean isOffered() {
        return pull != null;
    }

    /** Takes the sender's answer. {@code then} runs once that has had its RESPONSE. */
    void offered(IncomingPull answer, Runnable then) {
        IncomingBody.Demand demand = whole.demand;
        // In a queue of its own it may take any room there is, as somebody is waiting for it.
        var queue = new ChannelPulls(answer.connection, demand.stream(), new AtomicLong(), false);
        queue.add(answer, demand.sequence(), new long[] {ranges.length()}, () -> {
            pulled(answer);
            then.run();
        });
        pull = answer;
        if (isClosed()) {
            refuse();
        }
    }

    void withdrawn() {
        end(null, new WithdrawnException(whole.describe() + " was withdrawn before it had been pulled"));
    }

    /** From any thread. */
    void lost() {
        end(null, new PeerLostException(describe() + " will not come, as the connection has ended"));
    }

    void failed(String reason) {
        end(null, new TidegateException(describe() + " could not be pulled: " + reason));
    }

    private void pulled(IncomingPull answer) {
        switch (answer.outcome()) {
            case WITHDRAWN -> withdrawn();
            case LOST -> lost();
            case FAILED -> failed(answer.failure());
            default -> {
                PooledBlock arrived = Objects.requireNonNull(answer.take()).get(0);
                answer.release();
                arrived.seal();
                end(arrived, null);
            }
        }
    }

    private void refuse() {
        if (pull != null && pull.outcome() == IncomingBody.Outcome.PENDING) {
            pull.refuse("its pull was closed");
        }
    }

    private void end(@Nullable PooledBlock arrived, @Nullable TidegateException why) {
        synchronized (this) {
            block = arrived;
            failure = why;
            if (closed && arrived != null) {
                arrived.close();
            }
        }
        lease.close();
        changed.raise();
        onEnded.accept(this);
    }

    private synchronized @Nullable Block result() {
        if (closed) {
            throw new ClosedException("the pull of " + describe() + " is closed");
        } else if (failure != null) {
            throw FailureLog.rethrown(failure, 0);
        }
        return block;
    }

    private String describe() {
        return ranges.length() + " bytes of " + whole.describe();
    }
}
