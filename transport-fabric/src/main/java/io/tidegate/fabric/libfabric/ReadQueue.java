package io.tidegate.fabric.libfabric;

import io.tidegate.fabric.fetch.GrantedWrite;
import io.tidegate.fabric.nativecalls.FabricException;
import io.tidegate.fabric.nativecalls.OperationPoster;
import io.tidegate.fabric.nativecalls.Region;
import io.tidegate.fabric.provider.Read;
import io.tidegate.spi.Segment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One lane's reads, and its writes, from being asked for until they end. Guarded by the port's lock. */
final class ReadQueue {
    /** A chunk may be cut into hundreds of reads, and the provider's queue is shared with other peers. */
    private static final int IN_FLIGHT_LIMIT = 16;

    private static final int LANDING_BYTES = 128 << 10;

    private final FabricPort port;
    private final long peer;
    private final long longest;
    private final Runnable onEnded;
    private final Consumer<String> onError;
    private final ArrayDeque<Job> waiting = new ArrayDeque<>();

    /**
     * Where reads land, one at a time, whose target cannot be registered. It is made with the lane, as it is needed just
     * when nothing more can be; but only for a provider that needs targets registered.
     */
    private final ByteBuffer landing;

    private final Region landingRegion;
    private boolean landingInUse;
    private int inFlight;
    private long completed;
    private long moves;
    private boolean broken;

    ReadQueue(FabricPort port, long peer, long longest, Runnable onEnded, Consumer<String> onError)
            throws FabricException {
        this.port = port;
        this.peer = peer;
        this.longest = longest;
        this.onEnded = onEnded;
        this.onError = onError;
        landing = ByteBuffer.allocateDirect(port.endpoint().traits().memory().local() ? LANDING_BYTES : 0);
        landingRegion = port.registrations().registerOwn(landing, Region.Use.TARGET);
    }

    void add(Read read) {
        boolean writes = read instanceof GrantedWrite;
        Registrations.Lease lease =
                port.registrations().acquire(read.target().slab(), writes ? Region.Use.SOURCE : Region.Use.TARGET);
        if (lease == null && read instanceof GrantedWrite write) {
            port.reads().later(write::decline);
        } else {
            waiting.add(new Job(read, lease));
        }
    }

    /** Posts what the provider will take. */
    void pump() {
        while (!broken && inFlight < IN_FLIGHT_LIMIT && !waiting.isEmpty()) {
            Job job = waiting.remove();
            if (!job.post()) {
                waiting.addFirst(job);
                return;
            }
        }
    }

    boolean hasUnposted() {
        return !waiting.isEmpty();
    }

    boolean hasInFlight() {
        return inFlight > 0;
    }

    /** Returns a count that changes whenever a read moves on. */
    long moves() {
        return moves;
    }

    /** Returns the number of pieces that have arrived. */
    long completed() {
        return completed;
    }

    /** No read is in flight, and none follows. */
    void release() {
        port.endpoint().release(landingRegion);
    }

    /** Fails the reads that the provider does not hold, so that their targets can be used again. */
    void dropUnposted(String reason) {
        for (Job job = waiting.poll(); job != null; job = waiting.poll()) {
            job.end(reason);
        }
    }

    /** A read, posted one piece after another where it is longer than the provider allows. */
    private final class Job implements Operation {
        private final Read read;

        /** Null where the bytes go by way of the landing buffer. */
        private final Registrations.@Nullable Lease lease;

        private int copied;
        private int piece;

        Job(Read read, Registrations.@Nullable Lease lease) {
            this.read = read;
            this.lease = lease;
        }

        /** Returns false if it must be posted again later. */
        boolean post() {
            if (lease == null && landingInUse) {
                return false;
            }
            Segment target = read.target();
            piece = (int)
                    Math.min(target.length() - copied, lease == null ? Math.min(longest, LANDING_BYTES) : longest);
            long context = port.contexts().acquire(this);
            hold(true);
            port.poller().beforeRead();
            Region own = lease == null ? landingRegion : lease.region();
            int offset = lease == null ? 0 : target.offset() + copied;
            int status = read instanceof GrantedWrite
                    ? port.transfers().write(own, offset, piece, peer, read.address() + copied, read.key(), context)
                    : port.transfers().read(own, offset, piece, peer, read.address() + copied, read.key(), context);
            String failure = port.poller().afterRead();
            if (failure == null && status == 0) {
                return true;
            }
            port.contexts().release(context);
            if (failure == null && status == OperationPoster.AGAIN) {
                hold(false);
                return false;
            }
            failed(failure == null ? port.poller().refusal(status) : failure);
            return true;
        }

        @Override
        public void completed(long unused) {
            hold(false);
            moves++;
            completed++;
            if (lease == null) {
                read.target().slab().buffer().put(read.target().offset() + copied, landing, 0, piece);
            }
            copied += piece;
            if (copied == read.target().length()) {
                end(null);
            } else {
                waiting.addFirst(this);
            }
            onEnded.run();
        }

        @Override
        public void failed(String cause) {
            hold(false);
            moves++;
            // Most providers drop their connection when a read fails, and messages may have gone with it. So the whole
            // lane ends, and this read with it: by then the lifeline may have shown that the peer has died.
            broken = true;
            waiting.add(this);
            onError.accept((read instanceof GrantedWrite
                            ? "a write of " + piece + " bytes to"
                            : "a read of " + piece + " bytes from")
                    + " the peer failed: " + cause + "; " + port.profile().advice());
            onEnded.run();
        }

        void end(@Nullable String failure) {
            if (lease != null) {
                lease.giveBack();
            }
            port.reads().finish(read, failure);
        }

        /** Notes whether the provider holds this read. */
        private void hold(boolean held) {
            inFlight += held ? 1 : -1;
            port.reads().count(held ? 1 : -1);
            if (lease == null) {
                landingInUse = held;
            }
        }
    }
}
