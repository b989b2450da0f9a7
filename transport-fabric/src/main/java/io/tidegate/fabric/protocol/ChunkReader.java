package io.tidegate.fabric.protocol;

import io.tidegate.fabric.protocol.BodyLocator.Span;
import io.tidegate.fabric.provider.Guard;
import io.tidegate.fabric.provider.Lane;
import io.tidegate.fabric.provider.Provider;
import io.tidegate.fabric.provider.Read;
import io.tidegate.spi.PullChunk;
import io.tidegate.spi.Segment;
import io.tidegate.spi.Slab;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.IdentityHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One link's reads in flight: it cuts chunks into reads, and reads the sender's guard after a pull's last chunk. It
 * belongs to the pull thread, but for {@link #close}.
 */
final class ChunkReader {
    private static final String CLOSED = "the connection ended";

    final Provider provider;

    private final Lane lane;
    private final PullThread thread;

    /** The chunks in flight, and how many reads each still waits for. */
    private final IdentityHashMap<PullChunk, Integer> reading = new IdentityHashMap<>();

    private final Slab guardCopy =
            new Slab(ByteBuffer.allocateDirect(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN));

    /** The last chunks of pulls. They share {@code guardCopy}, so only the first is being confirmed. */
    private final ArrayDeque<PullChunk> unconfirmed = new ArrayDeque<>();

    private volatile boolean closed;

    private record Posted(long address, long key, Segment target, PullThread thread, Consumer<@Nullable String> then)
            implements Read {
        @Override
        public void complete(@Nullable String failure) {
            thread.execute(() -> then.accept(failure));
        }
    }

    ChunkReader(Provider provider, Lane lane, PullThread thread) {
        this.provider = provider;
        this.lane = lane;
        this.thread = thread;
    }

    boolean isBusy() {
        return !reading.isEmpty() || !unconfirmed.isEmpty();
    }

    void start(PullChunk chunk) {
        assert thread.isCurrent();
        if (closed) {
            chunk.done(CLOSED);
            return;
        }
        for (long index = 0; index < chunk.length(); ) {
            reading.merge(chunk, 1, Integer::sum);
            Span source = RemoteBody.of(chunk).sourceAt(chunk.offset() + index);
            Segment target = chunk.target(index, source.length());
            lane.read(new Posted(source.address(), source.key(), target, thread, failure -> landed(chunk, failure)));
            index += target.length();
        }
    }

    /** Gives up the reads in flight, which a dead peer would never complete. From the loop. */
    void close() {
        closed = true;
        guardCopy.retire();
        thread.execute(this::abandon);
    }

    void abandon() {
        assert thread.isCurrent();
        reading.keySet().forEach(chunk -> chunk.done(CLOSED));
        reading.clear();
        unconfirmed.clear();
    }

    private void landed(PullChunk chunk, @Nullable String failure) {
        if (closed) {
            return;
        }
        RemoteBody body = RemoteBody.of(chunk);
        body.readEnded(failure);
        if (reading.computeIfPresent(chunk, (unused, reads) -> reads > 1 ? reads - 1 : null) != null
                || !chunk.done(body.failure)) {
            return;
        }
        if (body.failure != null || lane.guard().equals(Guard.NONE)) {
            thread.finished(chunk);
            return;
        }
        unconfirmed.add(chunk);
        if (unconfirmed.size() == 1) {
            confirm(body.guard);
        }
    }

    private void confirm(Guard guard) {
        guardCopy.buffer().putLong(0, ~guard.value());
        lane.read(new Posted(
                guard.address(), guard.key(), new Segment(guardCopy, 0, Long.BYTES), thread, this::confirmed));
    }

    private void confirmed(@Nullable String failure) {
        if (closed) {
            return;
        }
        PullChunk last = unconfirmed.remove();
        RemoteBody body = RemoteBody.of(last);
        boolean changed = failure == null && guardCopy.buffer().getLong(0) != body.guard.value();
        body.readEnded(changed ? Read.SENDER_GONE : failure);
        thread.finished(last);
        if (!unconfirmed.isEmpty()) {
            confirm(RemoteBody.of(unconfirmed.element()).guard);
        }
    }
}
