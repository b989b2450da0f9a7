package io.tidegate.fabric.ofi;

import io.tidegate.fabric.ffi.FabricException;
import io.tidegate.fabric.ffi.Region;
import io.tidegate.fabric.ffi.Transfers;
import io.tidegate.fabric.provider.Read;
import io.tidegate.spi.Segment;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One lane's reads, from being asked for until they end. Guarded by the gate. */
final class ReadQueue {
    /** A chunk may be cut into hundreds of reads, and the provider's queue is shared with other peers. */
    private static final int IN_FLIGHT_LIMIT = 16;

    private final Port port;
    private final long peer;
    private final long longest;
    private final Runnable onEnded;
    private final Consumer<String> onError;
    private final ArrayDeque<Job> waiting = new ArrayDeque<>();
    private int inFlight;
    private long moves;
    private boolean broken;

    ReadQueue(Port port, long peer, long longest, Runnable onEnded, Consumer<String> onError) {
        this.port = port;
        this.peer = peer;
        this.longest = longest;
        this.onEnded = onEnded;
        this.onError = onError;
    }

    void add(Read read) {
        try {
            waiting.add(new Job(read, port.registrations().acquire(read.target().slab(), Region.Use.TARGET)));
        } catch (FabricException e) {
            port.finish(read, String.valueOf(e.getMessage()));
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

    /** Fails the reads that the provider does not hold, so that their targets can be used again. */
    void dropUnposted(String reason) {
        for (Job job = waiting.poll(); job != null; job = waiting.poll()) {
            job.end(reason);
        }
    }

    private void count(int change) {
        inFlight += change;
        port.countReads(change);
    }

    /** A read, posted one piece after another where it is longer than the provider allows. */
    private final class Job implements Operation {
        private final Read read;
        private final Registrations.Lease lease;
        private int copied;
        private int piece;

        Job(Read read, Registrations.Lease lease) {
            this.read = read;
            this.lease = lease;
        }

        /** Returns false if the provider wants it again later. */
        boolean post() {
            Segment target = read.target();
            piece = (int) Math.min(target.length() - copied, longest);
            long context = port.contexts().acquire(this);
            count(1);
            port.beforeRead();
            int status = port.transfers()
                    .read(
                            lease.region(),
                            target.offset() + copied,
                            piece,
                            peer,
                            read.address() + copied,
                            read.key(),
                            context);
            String failure = port.afterRead();
            if (failure == null && status == 0) {
                return true;
            }
            port.contexts().release(context);
            if (failure == null && status == Transfers.AGAIN) {
                count(-1);
                return false;
            }
            failed(failure == null ? port.describe(status) : failure);
            return true;
        }

        @Override
        public void completed(long unused) {
            count(-1);
            moves++;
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
            count(-1);
            moves++;
            // Most providers drop their connection when a read fails, and messages may have gone with it. So the whole
            // lane ends, and this read with it: by then the lifeline may have shown that the peer has died.
            broken = true;
            waiting.add(this);
            onError.accept("a read of " + piece + " bytes from the peer failed: " + cause);
            onEnded.run();
        }

        void end(@Nullable String failure) {
            lease.giveBack();
            port.finish(read, failure);
        }
    }
}
