package io.tidegate.benchmarks.fabric;

import io.tidegate.benchmarks.trial.Rendezvous;
import io.tidegate.benchmarks.trial.Trial;
import io.tidegate.fabric.nativecalls.Completions;
import io.tidegate.fabric.nativecalls.Endpoint;
import io.tidegate.fabric.nativecalls.FabricException;
import io.tidegate.fabric.nativecalls.Info;
import io.tidegate.fabric.nativecalls.InfoList;
import io.tidegate.fabric.nativecalls.Libc;
import io.tidegate.fabric.nativecalls.Libfabric;
import io.tidegate.fabric.nativecalls.OperationPoster;
import io.tidegate.fabric.nativecalls.Region;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;

/** A spinning endpoint with one peer, whose memory it reads and with which it swaps counts. One thread owns it. */
final class BareEndpoint implements AutoCloseable, Completions.Sink {
    private static final int MOST_READS = 16;
    private static final int INCOMING = 0;
    private static final int OUTGOING = Long.BYTES;

    private final Endpoint endpoint;
    private final OperationPoster transfers;
    private final Completions completions;
    private final ByteBuffer counts = ByteBuffer.allocateDirect(2 * Long.BYTES);
    private final ByteBuffer contexts = ByteBuffer.allocateDirect((1 + MOST_READS) * OperationPoster.CONTEXT_BYTES);
    private final long receiveContext = Libc.addressOf(contexts);
    private final long[] freeContexts = new long[MOST_READS];
    private final Region countsRegion;
    private final long peer;
    private final long deadline;
    private int reading;
    private boolean receiving;
    private long heard;

    private BareEndpoint(Endpoint endpoint, Trial trial, String self, String other) throws Exception {
        this.endpoint = endpoint;
        transfers = endpoint.transfers();
        completions = endpoint.completions();
        countsRegion = endpoint.register(counts, Region.Use.MESSAGES);
        for (int i = 0; i < MOST_READS; i++) {
            freeContexts[i] = receiveContext + (i + 1L) * OperationPoster.CONTEXT_BYTES;
        }
        Rendezvous.tell(trial, self, Base64.getEncoder().encodeToString(endpoint.name()));
        peer = endpoint.insert(Base64.getDecoder().decode(Rendezvous.await(trial, other)));
        deadline = System.nanoTime() + trial.longest().toNanos();
    }

    static BareEndpoint open(Trial trial, String self, String other) throws Exception {
        String node = trial.mode().equals("shm") ? null : "127.0.0.1";
        Endpoint endpoint;
        try (InfoList answers = Libfabric.load(Library.name()).find(trial.mode(), node, null)) {
            Info info = answers.all().stream()
                    .findFirst()
                    .orElseThrow(() -> new IOException("libfabric offers no provider " + trial.mode()));
            endpoint = Endpoint.open(info, Set.of(Endpoint.Option.DESCRIPTOR));
        }
        try {
            return new BareEndpoint(endpoint, trial, self, other);
        } catch (Exception e) {
            endpoint.close();
            throw e;
        }
    }

    Region register(ByteBuffer memory, Region.Use use) throws FabricException {
        return endpoint.register(memory, use);
    }

    /** Sends a count, which is never less than the last. */
    void say(long count) throws FabricException {
        counts.putLong(OUTGOING, count);
        post(() -> transfers.inject(countsRegion, OUTGOING, Long.BYTES, peer));
    }

    /** Waits until the peer has said at least this count, and returns the latest. */
    long hear(long least) throws FabricException {
        pollUntil(() -> heard >= least);
        return heard;
    }

    /** Fills the start of a region from the peer's memory, with at most {@code depth} chunks in flight. */
    void read(Region into, int bytes, long address, long key, int chunk, int depth) throws FabricException {
        for (int done = 0; done < bytes; done += chunk) {
            int at = done;
            pollUntil(() -> reading < depth);
            long context = freeContexts[reading++];
            post(() -> transfers.read(into, at, Math.min(chunk, bytes - at), peer, address + at, key, context));
        }
        pollUntil(() -> reading == 0);
    }

    /** Lets the provider work, which also serves the peer's reads. */
    void poll() throws FabricException {
        if (!receiving) {
            receiving = taken(transfers.receive(countsRegion, INCOMING, Long.BYTES, receiveContext));
        }
        completions.poll(this);
    }

    @Override
    public void completed(long context, long length) {
        if (context == receiveContext) {
            heard = counts.getLong(INCOMING);
            receiving = false;
        } else {
            freeContexts[--reading] = context;
        }
    }

    @Override
    public void failed(long context, String cause) {
        throw new IllegalStateException("a libfabric operation failed: " + cause);
    }

    @Override
    public void close() {
        try {
            endpoint.close();
        } finally {
            Reference.reachabilityFence(contexts);
        }
    }

    private void post(IntSupplier operation) throws FabricException {
        pollUntil(() -> taken(operation.getAsInt()));
    }

    private boolean taken(int status) {
        if (status != 0 && status != OperationPoster.AGAIN) {
            throw new IllegalStateException(
                    "libfabric refused an operation: " + endpoint.library().describe(status));
        }
        return status == 0;
    }

    private void pollUntil(BooleanSupplier done) throws FabricException {
        while (!done.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                throw new IllegalStateException("the other process did not finish in time");
            }
            poll();
        }
    }
}
