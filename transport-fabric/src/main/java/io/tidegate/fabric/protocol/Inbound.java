package io.tidegate.fabric.protocol;

import io.tidegate.fabric.protocol.Request.Span;
import io.tidegate.fabric.provider.Guard;
import io.tidegate.spi.LinkHost;
import io.tidegate.spi.Pull;
import io.tidegate.spi.PullSource;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One announced event at its receiver. The pull thread owns its progress. Its outcome is shared with the loop under
 * its lock, because a chunk can fail before the core has even returned the {@link Pull}.
 */
final class Inbound implements PullSource {
    final long id;
    final long length;
    final Guard guard;
    final Receiver receiver;
    final Reader reader;

    /** Chunks and guard reads that have begun and not ended. */
    int inFlight;

    long arrived;
    boolean settled;

    private final List<Span> spans;
    private final long chunkSize;
    private final int depth;
    private int spanIndex;
    private long spanStart;
    private @Nullable Pull pull;
    private @Nullable String failure;

    Inbound(Request request, Receiver receiver, Reader reader, long chunkSize, int depth) {
        this.id = request.id();
        this.length = request.length();
        this.guard = request.guard();
        this.spans = request.spans();
        this.receiver = receiver;
        this.reader = reader;
        this.chunkSize = chunkSize;
        this.depth = depth;
    }

    @Override
    public long preferredChunk() {
        return chunkSize;
    }

    @Override
    public int depth() {
        return depth;
    }

    @Override
    public void abort(String reason) {
        receiver.abort(this, reason);
    }

    /** Returns the rest of the sender's segment from an offset in the body. Offsets never go back. */
    Span sourceAt(long offset) {
        Span span = spans.get(spanIndex);
        while (offset >= spanStart + span.length()) {
            spanStart += span.length();
            span = spans.get(++spanIndex);
        }
        int skipped = (int) (offset - spanStart);
        return new Span(span.address() + skipped, span.key(), span.length() - skipped);
    }

    /** Tells the core, and returns whether the connection still stands. */
    synchronized boolean announce(LinkHost host, ByteBuffer head) {
        pull = host.announce(head, head.position(), head.limit(), length, this);
        return pull != null;
    }

    /** Keeps the first reason, and stops the flow of chunks. */
    synchronized void fail(String reason) {
        if (failure == null) {
            failure = reason;
        }
        if (pull != null) {
            pull.stop();
        }
    }

    synchronized @Nullable String failure() {
        return failure;
    }

    /** Only the loop writes {@code pull}, so it needs no lock here, where a handler may run. */
    void finish(@Nullable String outcome) {
        Objects.requireNonNull(pull).finish(outcome);
    }
}
