package io.tidegate.fabric.ring;

import io.tidegate.fabric.provider.LaneHost;
import io.tidegate.spi.Frames;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;

/** Both ends of a tiny ring, for races. Frames are numbered from 1, and every word of one holds its number. */
final class RingPair implements LaneHost {
    private static final int FRAME = 96;

    private final Ring ring = new Ring(ByteBuffer.allocateDirect(Ring.size(0, FRAME)));
    final RoomWatch watch = new RoomWatch(ring);
    final RingReader reader = new RingReader(ring, this);

    // The writer's.
    boolean readerRung;
    private final RingWriter writer = new RingWriter(ring, watch, () -> readerRung = true);
    private int written;

    // The reader's.
    boolean writerRung;
    int read;
    int damaged;

    /** Returns a pair whose writer has written four frames, and found no room for the fifth. */
    static RingPair full() {
        var pair = new RingPair();
        for (int i = 0; i < 4; i++) {
            pair.write();
        }
        if (pair.written != 4 || pair.write()) {
            throw new IllegalStateException("the ring does not hold exactly four frames");
        }
        return pair;
    }

    boolean write() {
        try {
            ByteBuffer room = writer.claim(FRAME);
            if (room == null) {
                return false;
            }
            written++;
            for (int at = Frames.HEADER; at < FRAME; at += Long.BYTES) {
                room.putLong(room.position() + at, written);
            }
            writer.commit(Frames.header(FRAME, 1, 0, written));
            return true;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void drain() {
        try {
            reader.drain();
        } catch (IOException corrupt) {
            damaged++;
        }
    }

    @Override
    public void receive(ByteBuffer frames, int from, int to) {
        for (int frame = from; frame < to; frame += FRAME) {
            boolean whole = frames.getLong(frame) == Frames.header(FRAME, 1, 0, ++read);
            for (int at = Frames.HEADER; at < FRAME; at += Long.BYTES) {
                whole &= frames.getLong(frame + at) == read;
            }
            damaged += whole ? 0 : 1;
        }
    }

    @Override
    public void ringDoorbell() {
        writerRung = true;
    }

    @Override
    public void send(int type, ByteBuffer payload) {}

    @Override
    public boolean inLoop() {
        return true;
    }

    @Override
    public void requestFlush() {}

    @Override
    public void writable() {}

    @Override
    public void fail(String reason) {}
}
