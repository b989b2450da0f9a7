package io.tidegate.socket;

import io.tidegate.spi.Body;
import io.tidegate.spi.ExportedBody;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Link;
import io.tidegate.spi.LinkHost;
import io.tidegate.spi.PullSource;
import io.tidegate.spi.Wire;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Joins the I/O ({@link FrameWriter}, {@link FrameReader}) to the ranges that are granted ({@link GrantQueue},
 * {@link GrantedChunks}). It has no state of its own.
 */
final class SocketLink implements Link {
    private final int piggybackLimit;
    private final GrantQueue grants = new GrantQueue();
    private final GrantedChunks chunks;
    private final FrameWriter writer;
    private final FrameReader reader;

    SocketLink(LinkHost host, int piggybackLimit, Runnable onChunkDone, LongSupplier nanoClock) {
        this.piggybackLimit = piggybackLimit;
        Wire wire = host.takeWire();
        int longestFrame = Frames.longest(piggybackLimit);
        chunks = new GrantedChunks(host, onChunkDone);
        writer = new FrameWriter(wire, host, grants, longestFrame, nanoClock);
        reader = new FrameReader(wire, host, grants, chunks, longestFrame, writer::expectReply);
    }

    @Override
    public int piggybackLimit() {
        return piggybackLimit;
    }

    @Override
    public @Nullable ByteBuffer claim(int bytes) throws IOException {
        return writer.claim(bytes);
    }

    @Override
    public void commit(long header) throws IOException {
        writer.commit(header);
    }

    @Override
    public void flush() throws IOException {
        writer.flush();
    }

    @Override
    public ExportedBody export(long id, Body body) {
        return grants.export(id, body);
    }

    @Override
    public PullSource source(long id, long length, ByteBuffer locator) {
        return chunks.new Incoming(id);
    }

    @Override
    public boolean poll() throws IOException {
        return reader.poll();
    }

    @Override
    public void close() {
        chunks.close();
    }
}
