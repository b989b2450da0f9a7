package io.tidegate.socket;

import io.tidegate.spi.Frames;
import io.tidegate.spi.Link;
import io.tidegate.spi.LinkHost;
import io.tidegate.spi.Offer;
import io.tidegate.spi.Wire;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Joins the I/O ({@link FrameWriter}, {@link FrameReader}) to the protocol of large events ({@link Offers}, {@link
 * Pulls}). It has no state of its own.
 */
final class SocketLink implements Link {
    private final int piggybackLimit;
    private final Offers offers;
    private final Pulls pulls;
    private final FrameWriter writer;
    private final FrameReader reader;

    SocketLink(LinkHost host, int piggybackLimit, Runnable onChunkDone, LongSupplier nanoClock) {
        this.piggybackLimit = piggybackLimit;
        Wire wire = host.takeWire();
        int longestFrame = Frames.longest(piggybackLimit);
        Grants grants = new Grants();
        offers = new Offers(host, grants);
        pulls = new Pulls(host, onChunkDone);
        writer = new FrameWriter(wire, host, grants, longestFrame, nanoClock);
        reader = new FrameReader(wire, host, offers, pulls, longestFrame, writer::expectReply);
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
    public void offer(Offer offer) {
        offers.announce(offer);
    }

    @Override
    public void cancel(Offer offer) {
        offers.cancel(offer);
    }

    @Override
    public boolean poll() throws IOException {
        return reader.poll();
    }

    @Override
    public void close() {
        pulls.close();
    }
}
