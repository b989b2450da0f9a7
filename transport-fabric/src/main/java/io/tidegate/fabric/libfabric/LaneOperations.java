package io.tidegate.fabric.libfabric;

import io.tidegate.fabric.nativecalls.FabricException;
import io.tidegate.fabric.provider.Guard;
import io.tidegate.fabric.provider.LaneHost;
import io.tidegate.fabric.provider.Read;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one lane's sends and reads moving: it retries them ever less often, wakes a peer that sleeps, and gives up on
 * one that takes nothing. Guarded by the port's lock, which its methods take; the host is only ever called outside it.
 */
final class LaneOperations {
    private static final long MILLI = 1_000_000;
    private static final long SHORTEST_RETRY = 50_000;
    private static final long LONGEST_RETRY = 20 * MILLI;

    /** A peer that closes or dies shows first as a failed operation. Its lifeline gets this long to say which. */
    private static final long FAULT_GRACE = 250 * MILLI;

    /** How long a closed lane goes on trying, and keeps the provider's connection for what is on its way. */
    static final long LINGER = 500 * MILLI;

    private final FabricPort port;
    private final PortLock lock;
    private final LaneRoute route;
    private final Guards.Word word;
    private final Guard guard;
    private final SendQueue sends;
    private final ReadQueue reads;
    private @Nullable LaneHost host;
    private Consumer<String> onFailure = reason -> {};
    private @Nullable String fault;
    private long faultAt;
    private boolean starved;
    private boolean closed;
    private long closedAt;
    private boolean ringDue;
    private long rungAt;
    private long postBeforeLast;
    private volatile long lastPost;
    private long moves;
    private long movedAt;
    private long retryAt;

    /** Whether the port has this among those that it tends. */
    private boolean listed;

    /** Makes one, under the lock. It revokes the word when it closes. */
    LaneOperations(FabricPort port, LaneRoute route, Guards.Word word) throws FabricException {
        this.port = port;
        this.route = route;
        this.word = word;
        guard = word.guard();
        lock = port.lock();
        sends = new SendQueue(port, route, this::sendEnded, this::fault);
        try {
            reads = new ReadQueue(port, route.peer(), port.longestRead(), this::readEnded, this::fault);
        } catch (FabricException e) {
            sends.release();
            throw e;
        }
        rungAt = System.nanoTime() - LINGER;
        postBeforeLast = rungAt;
        lastPost = rungAt;
    }

    /** Called once, in the loop. Until then only the probe sends and reads, and asks for faults itself. */
    void start(LaneHost started, Consumer<String> failure) {
        lock.enter();
        try {
            host = started;
            onFailure = failure;
            movedAt = System.nanoTime();
        } finally {
            lock.leave();
        }
    }

    /** From any thread. */
    Guard guard() {
        return guard;
    }

    /** Returns why the lane is broken, once its peer has had time to show on the socket that it has gone. */
    @Nullable
    String settledFault() {
        lock.enter();
        try {
            String end = port.end();
            return end != null ? end : fault != null && System.nanoTime() - faultAt >= FAULT_GRACE ? fault : null;
        } finally {
            lock.leave();
        }
    }

    long readsCompleted() {
        lock.enter();
        try {
            return reads.completed();
        } finally {
            lock.leave();
        }
    }

    SendQueue sends() {
        return sends;
    }

    /** Returns when a message was last posted. From any thread. */
    long lastPost() {
        return lastPost;
    }

    /** Sends the message that the writer has filled. */
    void send(int length) throws IOException {
        port.enterOpen();
        try {
            sends.seal(length);
            sendQueued();
        } finally {
            leaveAndRing();
        }
    }

    /** Sends the probe's message. */
    void sendPing() throws IOException {
        port.enterOpen();
        try {
            sends.sealPing();
            sendQueued();
        } finally {
            lock.leave();
        }
    }

    /** Sends a frame that takes several messages. */
    void sendLong(ByteBuffer frame) throws IOException {
        port.enterOpen();
        try {
            sends.sealLong(frame);
            sendQueued();
        } finally {
            leaveAndRing();
        }
    }

    /** Tries to free a buffer for the writer. If it cannot, the host hears when there is one. */
    boolean findRoom() throws IOException {
        port.enterOpen();
        try {
            port.poller().progressForLoop();
            sendQueued();
            if (sends.hasRoom()) {
                return true;
            }
            starved = true;
            list();
            return false;
        } finally {
            leaveAndRing();
        }
    }

    void read(Read read) {
        lock.enter();
        try {
            if (closed || !port.isOpen()) {
                port.reads().finish(read, "the connection has ended");
                return;
            }
            reads.add(read);
            reads.pump();
            if (hasWork()) {
                list();
            }
        } finally {
            lock.leave();
        }
    }

    /** Sends the writer's last message, if it has a length, and keeps sending until all have left or none makes progress. */
    void close(int lastLength) {
        lock.enter();
        try {
            word.revoke();
            closed = true;
            closedAt = System.nanoTime();
            starved = false;
            if (!port.isOpen()) {
                return;
            }
            if (host == null) {
                sends.dropUnposted();
            }
            if (lastLength != 0) {
                sends.seal(lastLength);
            }
            reads.dropUnposted("the connection has ended");
            sendQueued();
            movedAt = closedAt;
            list();
        } finally {
            lock.leave();
        }
    }

    /** Posts again what met EAGAIN, if anything has moved or it is time, and tells whether any has. Under the lock. */
    boolean retry(long now) {
        boolean due = now - retryAt >= 0;
        if (fault == null && port.isOpen() && (due || sends.moves() + reads.moves() != moves)) {
            pumpSends();
            reads.pump();
        }
        boolean moved = sends.moves() + reads.moves() != moves;
        if (moved) {
            moves = sends.moves() + reads.moves();
            movedAt = now;
            retryAt = now;
        } else if (due) {
            retryAt = now + Math.min((now - movedAt) / 4, LONGEST_RETRY);
        }
        // Taking a first message, making room for more and serving some reads all need the peer to poll.
        if (due && needsPeerAwake() && now - rungAt > SleepPolicy.LINGER / 2) {
            ringDue = true;
            rungAt = now;
        }
        return moved;
    }

    /** Does what is due, and tells whether anything moved. In the loop, outside the lock. */
    boolean tend(long now) {
        boolean moved;
        boolean writable;
        String failure = null;
        lock.enter();
        try {
            moved = retry(now);
            if (host != null && hasWork() && now - movedAt > route.patience()) {
                fault("the peer has taken no message and served no read for " + route.patience() / MILLI + " ms"
                        + port.lastStrayError() + "; " + port.profile().advice());
            }
            writable = starved && sends.hasRoom();
            starved &= !writable;
            if (closed) {
                windDown(now);
            } else if (fault != null) {
                if (host != null && now - faultAt >= FAULT_GRACE) {
                    reads.dropUnposted(fault);
                    failure = fault;
                    unlist();
                }
            } else if (!hasWork()) {
                unlist();
            }
        } finally {
            leaveAndRing();
        }
        if (failure != null) {
            onFailure.accept(failure);
        } else if (host != null && writable) {
            host.writable();
        }
        return moved || writable;
    }

    /** Returns how long the loop may leave this alone. Under the lock. */
    long nanosUntilDue(long now) {
        if (sends.moves() + reads.moves() != moves || ringDue || (starved && sends.hasRoom())) {
            return 0;
        }
        boolean retries = sends.hasUnposted() || reads.hasUnposted() || needsPeerAwake();
        return retries && fault == null ? Math.max(retryAt - now, SHORTEST_RETRY) : LONGEST_RETRY;
    }

    /** Tells whether messages have still to leave, and may yet. Under the lock. */
    boolean isSending() {
        return fault == null && (sends.hasUnposted() || sends.hasInFlight());
    }

    /** Tells whether the pull thread has reads here to reap. Under the lock. */
    boolean isReading() {
        return !closed && reads.hasInFlight();
    }

    private boolean hasWork() {
        return starved || sends.hasUnposted() || reads.hasUnposted() || reads.hasInFlight();
    }

    private boolean needsPeerAwake() {
        return route.needsDoorbell()
                && (starved
                        || sends.hasUnposted()
                        || reads.hasUnposted()
                        || (reads.hasInFlight() && !route.cardServesReads()));
    }

    private void sendQueued() {
        if (fault == null) {
            pumpSends();
        }
        if (sends.hasUnposted()) {
            list();
        }
    }

    private void pumpSends() {
        if (!sends.pump()) {
            return;
        }
        // The peer polls often for a while after each message. This thread may be held up between a post and reading
        // the clock, so only the reading before last is surely earlier than the previous message.
        long now = System.nanoTime();
        if (route.needsDoorbell() && now - postBeforeLast > SleepPolicy.QUIET) {
            ringDue = true;
            rungAt = now;
        }
        port.sawSend();
        postBeforeLast = lastPost;
        lastPost = now;
    }

    private void windDown(long now) {
        reads.dropUnposted("the connection has ended");
        if (fault != null || now - movedAt > LINGER) {
            sends.dropUnposted();
        }
        if (!sends.hasUnposted() && now - closedAt > LINGER && port.isOpen()) {
            unlist();
            // Otherwise the provider still holds our memory, and the end of each operation lists this again.
            if (!sends.hasInFlight() && !reads.hasInFlight()) {
                release();
            }
        }
    }

    private void release() {
        sends.release();
        reads.release();
        port.addresses().release(route.peer());
    }

    private void sendEnded() {
        if (listed) {
            port.wakeLoop();
        } else if (closed) {
            list();
        }
    }

    private void readEnded() {
        port.reads().sawCompletion();
        if (closed || reads.hasUnposted()) {
            list();
        }
    }

    private void fault(String cause) {
        if (fault == null) {
            fault = port.label() + ": " + cause;
            faultAt = System.nanoTime();
            list();
        }
    }

    private void list() {
        if (!listed) {
            listed = true;
            moves = sends.moves() + reads.moves();
            movedAt = System.nanoTime();
            retryAt = movedAt;
            port.tend(this);
        }
    }

    private void unlist() {
        listed = false;
        port.stopTending(this);
    }

    private void leaveAndRing() {
        boolean ring = ringDue && !closed;
        ringDue = false;
        lock.leave();
        if (ring && host != null) {
            host.ringDoorbell();
        }
    }
}
