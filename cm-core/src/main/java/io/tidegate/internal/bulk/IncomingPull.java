package io.tidegate.internal.bulk;

import io.tidegate.internal.base.Text;
import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.IncomingBody;
import io.tidegate.spi.Body;
import io.tidegate.spi.PullSource;
import io.tidegate.spi.Segment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A body at its receiver, from its REQUEST until its RESPONSE: offered, wanted by a channel, given memory, and pulled.
 * Or else it is <i>borrowed</i>: read where it lies, and answered only when its blocks are closed.
 * It belongs to the loop until it has an outcome; then whoever first {@linkplain #take takes} its blocks owns them.
 */
final class IncomingPull implements IncomingBody {
    final ConnectionTransfers connection;
    final long id;
    final PullSource source;

    /** What it counts towards the connection's limit on open offers. */
    final int charge;

    /** Where else its bytes can be had. Any thread may read it. */
    final Map<Stripes.Rail, PullSource> onRails = new ConcurrentHashMap<>();

    /** Set once a rail has failed with a read that may yet land. The body is then pulled again, into other memory and without rails. */
    volatile boolean mayStillBeRead;

    private boolean pulledAgain;

    private final BulkTransfers shared;
    private final long length;
    private final boolean borrowable;
    private final AtomicReference<@Nullable List<PooledBlock>> blocks = new AtomicReference<>();
    private @Nullable Wanted wanted;
    private PullCoordinator.@Nullable Started started;
    private boolean reserved;
    private boolean withdrawn;
    private boolean borrowed;

    /** The first reason why it will not arrive. It is final once {@link #outcome} is. */
    private @Nullable String failure;

    private volatile Outcome outcome = Outcome.PENDING;

    /** What a channel asked for. */
    @SuppressWarnings("ArrayRecordComponent") // the lengths are only read, and a pull is compared by identity
    record Wanted(
            IncomingPull pull, ChannelPulls queue, long[] partLengths, PullTrace.Subject subject, Runnable onEnded) {}

    IncomingPull(
            ConnectionTransfers connection, long id, long length, PullSource source, int charge, boolean borrowable) {
        this.borrowable = borrowable;
        this.connection = connection;
        this.shared = connection.shared;
        this.id = id;
        this.length = length;
        this.source = source;
        this.charge = charge;
    }

    @Override
    public long length() {
        return length;
    }

    @Override
    public Outcome outcome() {
        return outcome;
    }

    @Override
    public String failure() {
        return outcome == Outcome.PENDING || failure == null ? "" : failure;
    }

    @Override
    public void refuse(String reason) {
        assert shared.loop().inLoop();
        if (outcome != Outcome.PENDING) {
            freeBlocks();
        } else if (failure == null) {
            if (stop(reason)) {
                shared.loop().execute(this::end);
            } else {
                connection.send(FrameType.DECLINE, id);
            }
        }
    }

    @Override
    public @Nullable List<PooledBlock> take() {
        return outcome == Outcome.ARRIVED ? blocks.getAndSet(null) : null;
    }

    @Override
    public void release() {
        release(List.of());
    }

    @Override
    public IncomingBody leave(Demand demand) {
        checkParts(demand.partLengths());
        return connection.leave(this, demand);
    }

    void want(Wanted asked) {
        if (outcome != Outcome.PENDING) {
            shared.loop().execute(asked.onEnded);
            return;
        }
        wanted = asked;
        shared.pulls().announced(connection, length);
        if (asked.queue.inPlace) {
            // Those that will be pulled after all go the same way, which keeps them in order.
            boolean mayBorrow = borrowable && !shared.pulls().isRestricted(connection);
            shared.memory().map(mayBorrow ? source : null, mapped -> borrowOrPull(asked, mapped));
        } else if (failure == null) {
            shared.memory().request(asked);
        }
    }

    private void borrowOrPull(Wanted asked, Optional<Body> mapped) {
        if (failure != null) {
            return;
        }
        Consumer<Boolean> giveBack = reusable -> shared.loop().execute(() -> connection.respond(this, reusable));
        List<PooledBlock> parts = mapped.map(body -> shared.memory().borrow(body, asked.partLengths, giveBack))
                .orElse(List.of());
        if (parts.isEmpty()) {
            shared.memory().request(asked);
        } else {
            borrowed = true;
            blocks.set(parts);
            end();
        }
    }

    void reserved(ChannelPulls queue) {
        reserved = true;
        queue.underWay++;
        queue.bytesUnderWay += length;
    }

    /** Starts the pull, now that its memory is there. */
    void start(Wanted asked, List<PooledBlock> memory) {
        blocks.set(memory);
        if (failure != null) {
            freeBlocks();
            return;
        }
        List<Segment> segments = new ArrayList<>();
        memory.forEach(block -> segments.addAll(block.segments()));
        started = shared.pulls().start(this, new Body(segments), asked.subject);
        connection.host.carrier().pullsChanged();
    }

    /** Takes the sender's CANCEL, which is either a withdrawal or the answer to a DECLINE. */
    void cancelled(boolean withdrawal) {
        if (borrowed) {
            return;
        }
        withdrawn |= withdrawal;
        if (stop("the sender withdrew the event")) {
            end();
        } else {
            source.sendingStopped();
        }
    }

    /** The transport is done with the pull's last chunk. */
    void finish(@Nullable String why) {
        assert shared.loop().inLoop();
        if (why != null && outcome == Outcome.PENDING) {
            stop(why);
        }
        if (mayStillBeRead && !pulledAgain && failure == null && outcome == Outcome.PENDING) {
            pulledAgain = true;
            started = null;
            onRails.clear();
            shared.memory().replace(Objects.requireNonNull(wanted), Objects.requireNonNull(blocks.getAndSet(null)));
        } else {
            end();
        }
    }

    /** A read may yet land in the memory of an unfinished pull, so that is never reused. */
    void linkClosed() {
        List<PooledBlock> memory = blocks.get();
        if (memory != null && !borrowed) {
            memory.forEach(PooledBlock::quarantine);
        }
        finish("the connection ended");
    }

    /** Asks for nothing more, and returns whether the pull can end now, as the transport has no part of it. */
    private boolean stop(String reason) {
        failure = failure != null ? failure : Text.printable(reason);
        if (wanted != null && !reserved) {
            wanted.queue.unreserved.remove(wanted);
        }
        return started == null || started.stop();
    }

    private void end() {
        if (outcome != Outcome.PENDING) {
            return;
        }
        List<PooledBlock> memory = blocks.get();
        if (mayStillBeRead && !pulledAgain && memory != null) {
            memory.forEach(PooledBlock::quarantine);
        }
        Outcome result = Outcome.ARRIVED;
        if (failure != null) {
            result = withdrawn ? Outcome.WITHDRAWN : connection.host.isOpen() ? Outcome.FAILED : Outcome.LOST;
            freeBlocks();
        }
        // The answer goes first, so that it never waits for an inline handler.
        if (borrowed) {
            connection.send(FrameType.BORROWED, id);
        } else {
            connection.respond(this, !mayStillBeRead);
        }
        if (started != null) {
            started.trace(failure);
        }
        Wanted asked = wanted;
        if (asked != null) {
            asked.queue.underWay -= reserved ? 1 : 0;
            asked.queue.bytesUnderWay -= reserved ? length : 0;
            shared.memory().roomFreed();
            shared.pulls().ended(connection, length, result);
        }
        outcome = result;
        if (asked != null) {
            asked.onEnded.run();
        }
    }

    private void freeBlocks() {
        List<PooledBlock> memory = blocks.getAndSet(null);
        if (memory != null) {
            release(memory);
        }
    }

    private void release(List<PooledBlock> memory) {
        if (borrowed) {
            memory.forEach(PooledBlock::close);
        } else {
            shared.memory().release(Objects.requireNonNull(wanted).queue, length, memory);
        }
    }
}
