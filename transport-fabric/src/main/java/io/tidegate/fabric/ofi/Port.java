package io.tidegate.fabric.ofi;

import io.tidegate.fabric.ffi.Completions;
import io.tidegate.fabric.ffi.Endpoint;
import io.tidegate.fabric.ffi.FabricException;
import io.tidegate.fabric.ffi.Traits;
import io.tidegate.fabric.ffi.Transfers;
import io.tidegate.fabric.provider.Read;
import io.tidegate.spi.UnavailableException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint, and what its lanes share. The loop, the pull thread and writers all make progress on it, one at a time
 * inside its {@link Gate}, and whoever does so records every completion. Only the loop hands messages on.
 */
final class Port implements Completions.Sink {
    static final int SMALLEST_MESSAGE = 1024;

    /** The longest that ofi_rxm sends in one piece by default. */
    private static final int LARGEST_MESSAGE = 16 << 10;

    private static final int USEFUL_INJECT = 4096;

    private final Gate gate = new Gate();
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
    private final Transfers transfers;
    private final Completions completions;
    private final Registrations registrations;
    private final Guards guards;
    private final FailedPeers failedPeers;
    private final StrayErrors strayErrors;
    private final AddressBook addresses;
    private final ReceivePool pool;
    private final Switchboard switchboard;
    private final Sleeper sleeper;
    private final Queue<Runnable> endedReads = new ConcurrentLinkedQueue<>();

    /** The loop's copy of {@link #tended}, for use outside the gate. */
    private final List<Traffic> tending = new ArrayList<>();

    // Guarded by the gate.
    private final List<Traffic> tended = new ArrayList<>();
    private @Nullable String orphanError;
    private long operationsEnded;
    private boolean claiming;
    private int readsInFlight;
    private long readEndedAt = System.nanoTime() - Sleeper.LINGER;
    private boolean closed;

    /** Why the port can no longer be used. Set inside the gate. */
    private volatile @Nullable String end;

    /** Whether the pull thread is posting a read, which on shm is the whole copy. */
    private volatile boolean copying;

    private Port(Endpoint endpoint, Profile profile, String network, FailedPeers failedPeers, Runnable wakeLoop)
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
        completions = endpoint.completions();
        registrations = new Registrations(endpoint, gate, this::lockedMemory);
        guards = new Guards(registrations);
        addresses = new AddressBook(endpoint, profile.has(Profile.Trait.KEEP_ADDRESSES));
        pool = new ReceivePool(endpoint, registrations, transfers, contexts, messageBytes);
        switchboard = new Switchboard(label(), pool);
        int status = pool.repost();
        if (status != 0) {
            throw new FabricException("fi_recv failed: " + endpoint.library().describe(status));
        }
        sleeper = new Sleeper(endpoint, completions, wakeLoop);
    }

    /** Takes an endpoint over. The {@code network} names the part of the fabric that it is confined to, if any. */
    static Port open(Endpoint endpoint, Profile profile, String network, FailedPeers failedPeers, Runnable wakeLoop)
            throws FabricException {
        Port port;
        try {
            port = new Port(endpoint, profile, network, failedPeers, wakeLoop);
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
        if (insists || pool.anyArrived() || end != null) {
            gate.enter();
        } else if (!gate.tryEnter()) {
            return false;
        }
        boolean worked;
        try {
            repost();
            worked = progress();
            pool.take();
            for (int i = 0; i < tended.size(); i++) {
                tending.add(tended.get(i));
            }
        } finally {
            gate.leave();
        }
        if (pool.handOn(switchboard)) {
            sleeper.sawTraffic();
            worked = true;
        }
        worked |= switchboard.settle();
        if (!tending.isEmpty()) {
            long now = System.nanoTime();
            for (int i = 0; i < tending.size(); i++) {
                worked |= tending.get(i).tend(now);
            }
            tending.clear();
        }
        String reason = end;
        if (reason != null) {
            close(reason);
        }
        return completeReads() || worked;
    }

    /** Takes a turn for the pull thread. */
    boolean reap() {
        boolean worked;
        gate.enter();
        try {
            worked = progressForLoop();
            long now = System.nanoTime();
            for (int i = 0; i < tended.size(); i++) {
                worked |= tended.get(i).retry(now);
            }
        } finally {
            gate.leave();
        }
        return completeReads() || worked;
    }

    long prepareToSleep() {
        if (copying) {
            // The pull thread polls after each copy, and wakes the loop for what has arrived and when a pull ends.
            return Sleeper.WHILE_PULLING;
        }
        gate.enter();
        try {
            long now = System.nanoTime();
            repost();
            if (progress() || pool.anyArrived() || !endedReads.isEmpty() || end != null) {
                return closed ? Long.MAX_VALUE : 0;
            }
            long limit = Long.MAX_VALUE;
            boolean reading = false;
            for (int i = 0; i < tended.size(); i++) {
                limit = Math.min(limit, tended.get(i).nanosUntilDue(now));
                reading |= tended.get(i).isReading();
            }
            return Math.min(limit, sleeper.limit(now, reading && now - readEndedAt < Sleeper.LINGER));
        } finally {
            gate.leave();
        }
    }

    void awake() {
        sleeper.awake();
    }

    /** Gives closed lanes a moment to send their last messages, in place of the loop, which has stopped. */
    void finishSends() {
        long start = System.nanoTime();
        while (isSending() && System.nanoTime() - start < Traffic.LINGER) {
            if (!poll(true)) {
                LockSupport.parkNanos(100_000);
            }
        }
    }

    private boolean isSending() {
        gate.enter();
        try {
            return end == null && tended.stream().anyMatch(Traffic::isSending);
        } finally {
            gate.leave();
        }
    }

    /** Closes the endpoint, and ends any lane that is left. From any thread, any number of times. */
    void close(String reason) {
        gate.enter();
        try {
            if (closed) {
                return;
            }
            closed = true;
            end = reason;
            sleeper.close();
            if (!endpoint.closingBreaksReads() || outwaitReads()) {
                endpoint.close();
            }
            registrations.clear();
            tended.clear();
        } finally {
            gate.leave();
        }
        ExitHook.remove(this);
        switchboard.failAll(label() + ": " + reason);
    }

    /**
     * Gives the reads in flight a moment to end, and tells whether they have. If not, their peer has stopped, and the
     * endpoint is left open: nothing polls it again, and so it touches no memory. Inside the gate.
     */
    private boolean outwaitReads() {
        long start = System.nanoTime();
        try {
            while (readsInFlight > 0 && System.nanoTime() - start < Traffic.LINGER) {
                if (completions.poll(this) == 0) {
                    LockSupport.parkNanos(100_000);
                }
            }
        } catch (FabricException e) {
            return false;
        }
        return readsInFlight == 0;
    }

    /** Enters the gate, unless the endpoint can no longer be used. */
    void enterOpen() throws IOException {
        gate.enter();
        if (end != null) {
            gate.leave();
            throw new IOException(label() + ": " + end);
        }
    }

    private void repost() {
        int status = end == null ? pool.repost() : 0;
        if (status != 0) {
            end = "fi_recv failed: " + describe(status);
        }
    }

    private boolean progress() {
        assert gate.isHeld();
        try {
            return end == null && completions.poll(this) > 0;
        } catch (FabricException e) {
            end = e.getMessage();
            wakeLoop.run();
            return true;
        }
    }

    /** Makes progress on another thread than the loop, which is woken for any message. Inside the gate. */
    boolean progressForLoop() {
        boolean worked = progress();
        if (pool.anyArrived()) {
            wakeLoop.run();
        }
        return worked;
    }

    @Override
    public void completed(long context, long length) {
        operationsEnded++;
        Operation operation = contexts.release(context);
        if (operation != null) {
            operation.completed(length);
        }
    }

    @Override
    public void failed(long context, String cause) {
        Operation operation = contexts.release(context);
        if (operation != null) {
            operation.failed(cause);
        } else {
            // Unless a read claims it, this was an injected message, whose lane learns of it by a gap or by silence.
            orphanError = cause;
            if (!claiming) {
                strayErrors.note(cause, System.nanoTime());
            }
        }
    }

    /** Inside the gate, and followed by {@link #afterRead}. */
    void beforeRead() {
        copying = shm;
    }

    /** Returns the failure of the read just posted, which shm reports at once and with no context. Inside the gate. */
    @Nullable
    String afterRead() {
        copying = false;
        orphanError = null;
        claiming = true;
        boolean more = shm;
        while (more) {
            // This ends, as no receive is posted meanwhile.
            more = progressForLoop() && end == null;
        }
        claiming = false;
        return orphanError;
    }

    /** Counts the reads that the provider holds. Inside the gate. */
    void countReads(int change) {
        readsInFlight += change;
    }

    /** Inside the gate. */
    void sawSend() {
        if (resendsWhenPolled) {
            sleeper.sawSend();
        }
    }

    Guards.Word newGuard() throws UnavailableException {
        try {
            enterOpen();
            try {
                return guards.acquire();
            } finally {
                gate.leave();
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

    void readEnded() {
        readEndedAt = System.nanoTime();
    }

    /** Notes a read's end, to be reported by {@link #completeReads}. Inside the gate. */
    void finish(Read read, @Nullable String failure) {
        endedReads.add(() -> read.complete(failure));
    }

    /** Reports the reads that have ended, and tells whether there were any. Outside the gate. */
    boolean completeReads() {
        boolean any = false;
        for (Runnable report = endedReads.poll(); report != null; report = endedReads.poll()) {
            report.run();
            any = true;
        }
        return any;
    }

    /** Has the loop tend a lane at every turn. Inside the gate. */
    void tend(Traffic traffic) {
        tended.add(traffic);
        wakeLoop.run();
    }

    void stopTending(Traffic traffic) {
        tended.remove(traffic);
    }

    long operationsEnded() {
        gate.enter();
        try {
            return operationsEnded;
        } finally {
            gate.leave();
        }
    }

    void wakeLoop() {
        wakeLoop.run();
    }

    boolean isOpen() {
        return end == null;
    }

    /** Returns why the port can no longer be used, or null. */
    @Nullable
    String end() {
        String reason = end;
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

    /** Words a post's failure. If the card has gone, the port closes too, which lets the kernel free it. Inside the gate. */
    String refusal(int status) {
        if (status == Transfers.NO_DEVICE && end == null) {
            end = "the card has gone";
            wakeLoop.run();
        }
        return describe(status);
    }

    private String describe(int status) {
        return endpoint.library().describe(status);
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

    Gate gate() {
        return gate;
    }

    Endpoint endpoint() {
        return endpoint;
    }

    Transfers transfers() {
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

    Switchboard switchboard() {
        return switchboard;
    }
}
