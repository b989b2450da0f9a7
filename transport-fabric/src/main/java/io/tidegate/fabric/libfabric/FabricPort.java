package io.tidegate.fabric.libfabric;

import io.tidegate.fabric.nativecalls.Endpoint;
import io.tidegate.fabric.nativecalls.FabricException;
import io.tidegate.fabric.nativecalls.OperationPoster;
import io.tidegate.fabric.nativecalls.Traits;
import io.tidegate.spi.UnavailableException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint, and what its lanes share. The loop, the pull thread and writers all make progress on it, one at a time
 * under its {@link PortLock}, and whoever does so records every completion. Only the loop hands messages on.
 */
final class FabricPort {
    static final int SMALLEST_MESSAGE = 1024;

    /** The longest that ofi_rxm sends in one piece by default. */
    private static final int LARGEST_MESSAGE = 16 << 10;

    private static final int USEFUL_INJECT = 4096;

    private final PortLock lock = new PortLock();
    private final Contexts contexts = new Contexts();
    private final Endpoint endpoint;
    private final Profile profile;
    private final boolean shm;
    private final boolean resendsWhenPolled;
    private final boolean cardServesReads;
    private final String network;
    private final Runnable wakeLoop;
    private final byte[] name;
    private final int messageBytes;
    private final OperationPoster transfers;
    private final CompletionPoller poller;
    private final Registrations registrations;
    private final Guards guards;
    private final FailedPeers failedPeers;
    private final StrayErrors strayErrors;
    private final AddressBook addresses;
    private final ReceivePool pool;
    private final LaneDemultiplexer demultiplexer;
    private final SleepPolicy sleepPolicy;
    private final ReadTracker reads = new ReadTracker();

    /** The loop's copy of {@link #tended}, for use outside the lock. */
    private final List<LaneOperations> tending = new ArrayList<>();

    // Guarded by the port's lock.
    private final List<LaneOperations> tended = new ArrayList<>();
    private boolean closed;

    private FabricPort(Endpoint endpoint, Profile profile, String network, FailedPeers failedPeers, Runnable wakeLoop)
            throws FabricException {
        this.failedPeers = failedPeers;
        this.endpoint = endpoint;
        this.profile = profile;
        this.network = network;
        shm = profile.has(Profile.Trait.SHM);
        resendsWhenPolled = profile.has(Profile.Trait.RESENDS_WHEN_POLLED);
        cardServesReads = endpoint.cardServesReads();
        strayErrors = new StrayErrors(label());
        this.wakeLoop = wakeLoop;
        name = endpoint.name();
        messageBytes = messageBytes(endpoint.traits());
        transfers = endpoint.transfers();

        registrations = new Registrations(endpoint, lock, this::lockedMemory);
        guards = new Guards(registrations);
        addresses = new AddressBook(endpoint, profile.has(Profile.Trait.KEEP_ADDRESSES));
        pool = new ReceivePool(endpoint, registrations, transfers, contexts, messageBytes);
        demultiplexer = new LaneDemultiplexer(label(), pool);
        poller = new CompletionPoller(endpoint, lock, contexts, pool, strayErrors, shm, wakeLoop);
        int status = pool.repost();
        if (status != 0) {
            throw new FabricException("fi_recv failed: " + endpoint.library().describe(status));
        }
        sleepPolicy = new SleepPolicy(endpoint, endpoint.completions(), wakeLoop);
    }

    /** Takes an endpoint over. The {@code network} names the part of the fabric that it is confined to, if any. */
    static FabricPort open(
            Endpoint endpoint, Profile profile, String network, FailedPeers failedPeers, Runnable wakeLoop)
            throws FabricException {
        FabricPort port;
        try {
            port = new FabricPort(endpoint, profile, network, failedPeers, wakeLoop);
        } catch (FabricException | RuntimeException | Error e) {
            endpoint.close();
            throw e;
        }
        if (!ExitHook.add(port)) {
            port.close("the JVM is exiting");
            throw new FabricException("the JVM is exiting");
        }
        return port;
    }

    /** Prefers messages that can all be injected: shm completes longer ones in one order for all peers. */
    static int messageBytes(Traits traits) throws FabricException {
        long limit = traits.injectSize() >= USEFUL_INJECT ? traits.injectSize() : traits.maxMessageSize();
        if (limit < SMALLEST_MESSAGE) {
            throw new FabricException("its messages hold " + limit + " bytes, and " + SMALLEST_MESSAGE + " are needed");
        }
        return (int) Math.min(limit, LARGEST_MESSAGE) & -Long.BYTES;
    }

    /** Takes a turn for the loop. Unless it {@code insists}, it leaves progress to a thread that is inside. */
    boolean poll(boolean insists) {
        if (insists || pool.anyArrived() || poller.end() != null) {
            lock.enter();
        } else if (!lock.tryEnter()) {
            return false;
        }
        boolean worked;
        try {
            poller.repost();
            worked = poller.progress();
            pool.take();
            for (int i = 0; i < tended.size(); i++) {
                tending.add(tended.get(i));
            }
        } finally {
            lock.leave();
        }
        if (pool.handOn(demultiplexer)) {
            sleepPolicy.sawTraffic();
            worked = true;
        }
        worked |= demultiplexer.settle();
        if (!tending.isEmpty()) {
            long now = System.nanoTime();
            for (int i = 0; i < tending.size(); i++) {
                worked |= tending.get(i).tend(now);
            }
            tending.clear();
        }
        String reason = poller.end();
        if (reason != null) {
            close(reason);
        }
        return reads.report() || worked;
    }

    /** Takes a turn for the pull thread. */
    boolean reap() {
        boolean worked;
        lock.enter();
        try {
            worked = poller.progressForLoop();
            long now = System.nanoTime();
            for (int i = 0; i < tended.size(); i++) {
                worked |= tended.get(i).retry(now);
            }
        } finally {
            lock.leave();
        }
        return reads.report() || worked;
    }

    long prepareToSleep() {
        if (poller.isCopying()) {
            // The pull thread polls after each copy, and wakes the loop for what has arrived and when a pull ends.
            return SleepPolicy.WHILE_PULLING;
        }
        lock.enter();
        try {
            long now = System.nanoTime();
            poller.repost();
            if (poller.progress() || pool.anyArrived() || reads.anyToReport() || poller.end() != null) {
                return closed ? Long.MAX_VALUE : 0;
            }
            long limit = Long.MAX_VALUE;
            boolean reading = false;
            for (int i = 0; i < tended.size(); i++) {
                limit = Math.min(limit, tended.get(i).nanosUntilDue(now));
                reading |= tended.get(i).isReading();
            }
            return Math.min(limit, sleepPolicy.limit(now, reading && reads.completedLately(now)));
        } finally {
            lock.leave();
        }
    }

    void awake() {
        sleepPolicy.awake();
    }

    /** Gives closed lanes a moment to send their last messages, in place of the loop, which has stopped. */
    void finishSends() {
        long start = System.nanoTime();
        while (isSending() && System.nanoTime() - start < LaneOperations.LINGER) {
            if (!poll(true)) {
                LockSupport.parkNanos(100_000);
            }
        }
    }

    private boolean isSending() {
        lock.enter();
        try {
            return poller.end() == null && tended.stream().anyMatch(LaneOperations::isSending);
        } finally {
            lock.leave();
        }
    }

    /** Closes the endpoint, and ends any lane that is left. From any thread, any number of times. */
    void close(String reason) {
        lock.enter();
        try {
            if (closed) {
                return;
            }
            closed = true;
            poller.stop(reason);
            sleepPolicy.close();
            // Reads that do not end have a peer that has stopped. The endpoint is then left open: nothing polls it
            // again, and so it touches no memory.
            if (!endpoint.closingBreaksReads() || poller.awaitReads(reads)) {
                endpoint.close();
            }
            registrations.clear();
            tended.clear();
        } finally {
            lock.leave();
        }
        ExitHook.remove(this);
        demultiplexer.failAll(label() + ": " + reason);
    }

    /**
     * Gives up an endpoint that has heard nothing from anyone, so that the next connection opens another. Senders on
     * shm share one queue, and one that is killed between taking a place in it and filling that blocks it for good.
     */
    void replaceDeaf() {
        if (shm) {
            close("its endpoint has stopped receiving, and is being replaced");
        }
    }

    /** Takes the lock, unless the endpoint can no longer be used. */
    void enterOpen() throws IOException {
        lock.enter();
        if (poller.end() != null) {
            lock.leave();
            throw new IOException(label() + ": " + poller.end());
        }
    }

    /** Under the lock. */
    void sawSend() {
        if (resendsWhenPolled) {
            sleepPolicy.sawSend();
        }
    }

    Guards.Word newGuard() throws UnavailableException {
        try {
            enterOpen();
            try {
                return guards.acquire();
            } finally {
                lock.leave();
            }
        } catch (IOException e) {
            throw new UnavailableException(String.valueOf(e.getMessage()), e);
        }
    }

    /** Names the locked-memory limit if it is nearly used up, to follow the words of a failure. */
    String memoryRemark() {
        LockedMemory now = lockedMemory();
        return now.isTight() ? now.remark() : "";
    }

    /** Names a recent error that belonged to no operation, to follow the words of a failure. */
    String lastStrayError() {
        return strayErrors.remark(System.nanoTime());
    }

    private LockedMemory lockedMemory() {
        return profile.has(Profile.Trait.LOCKS_MEMORY) ? LockedMemory.now() : LockedMemory.UNLIMITED;
    }

    /** Has the loop tend a lane at every turn. Under the lock. */
    void tend(LaneOperations operations) {
        tended.add(operations);
        wakeLoop.run();
    }

    void stopTending(LaneOperations operations) {
        tended.remove(operations);
    }

    long operationsEnded() {
        lock.enter();
        try {
            return poller.operationsEnded();
        } finally {
            lock.leave();
        }
    }

    void wakeLoop() {
        wakeLoop.run();
    }

    boolean isOpen() {
        return poller.end() == null;
    }

    /** Returns why the port can no longer be used, or null. */
    @Nullable
    String end() {
        String reason = poller.end();
        return reason == null ? null : label() + ": " + reason;
    }

    Profile profile() {
        return profile;
    }

    String network() {
        return network;
    }

    boolean cardServesReads() {
        return cardServesReads;
    }

    FailedPeers failedPeers() {
        return failedPeers;
    }

    String label() {
        Traits traits = endpoint.traits();
        return "libfabric " + traits.provider() + (shm ? "" : " on " + traits.device());
    }

    CompletionPoller poller() {
        return poller;
    }

    ReadTracker reads() {
        return reads;
    }

    boolean isShm() {
        return shm;
    }

    long longestRead() {
        return endpoint.traits().maxMessageSize();
    }

    int messageBytes() {
        return messageBytes;
    }

    byte[] name() {
        return name.clone();
    }

    PortLock lock() {
        return lock;
    }

    Endpoint endpoint() {
        return endpoint;
    }

    OperationPoster transfers() {
        return transfers;
    }

    Contexts contexts() {
        return contexts;
    }

    Registrations registrations() {
        return registrations;
    }

    AddressBook addresses() {
        return addresses;
    }

    LaneDemultiplexer demultiplexer() {
        return demultiplexer;
    }
}
