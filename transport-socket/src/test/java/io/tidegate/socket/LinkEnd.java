package io.tidegate.socket;

import io.tidegate.spi.Body;
import io.tidegate.spi.ExportedBody;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Link;
import io.tidegate.spi.LinkHost;
import io.tidegate.spi.PullChunk;
import io.tidegate.spi.PullSource;
import io.tidegate.spi.Segment;
import io.tidegate.spi.Wire;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;

/** Plays the core for one end of a link, on the test's thread and with a clock that the test moves. */
final class LinkEnd implements LinkHost {
    static final String COPIED = "copied";

    final CountingWire wire;
    final Link link;
    final List<byte[]> frames = new ArrayList<>();

    long nanos;
    int flushRequests;
    int writableCalls;

    private final Deque<Queued> backlog = new ArrayDeque<>();
    private boolean flushDue;
    private long lastId;

    private record Queued(int type, int flags, byte[] payload) {}

    LinkEnd(Wire wire, int piggybackLimit) {
        this.wire = new CountingWire(wire);
        link = new SocketLink(this, piggybackLimit, () -> {}, () -> nanos);
    }

    /** One turn of the loop. */
    void turn() throws IOException {
        link.poll();
        turnWithoutReading();
    }

    void turnWithoutReading() throws IOException {
        if (flushDue) {
            flushDue = false;
            link.flush();
        }
        drainBacklog();
    }

    boolean tryWrite(int type, int flags, byte[] payload) throws IOException {
        int length = Frames.HEADER + payload.length;
        ByteBuffer room = link.claim(Frames.padded(length));
        if (room == null) {
            return false;
        }
        if (room.position() % 8 != 0 || room.limit() % 8 != 0) {
            throw new AssertionError("unaligned room: " + room);
        }
        room.put(room.position() + Frames.HEADER, payload);
        link.commit(Frames.header(length, type, flags, 0));
        return true;
    }

    void sendEvent(byte[] payload) {
        send(1, 0, ByteBuffer.wrap(payload));
    }

    /** Exports a body, and makes the other end ready to pull it. */
    Pull offer(Body body, LinkEnd peer) throws IOException {
        ExportedBody exported = link.export(++lastId, body);
        return new Pull(exported, peer.link.source(lastId, body.length(), exported.locator()), body.length());
    }

    @Override
    public Wire takeWire() {
        return wire;
    }

    @Override
    public int receive(ByteBuffer buffer, int from, int to) {
        int at = from;
        while (to - at >= Frames.HEADER) {
            long header = buffer.getLong(at);
            int length = Frames.length(header);
            if (Frames.type(header) >= Frames.FIRST_TRANSPORT_TYPE || length > to - at) {
                break;
            }
            frames.add(bytes(buffer, at + Frames.HEADER, at + length));
            at += Frames.padded(length);
        }
        return at;
    }

    @Override
    public boolean inLoop() {
        return true;
    }

    @Override
    public void send(int type, int flags, ByteBuffer payload) {
        backlog.add(new Queued(type, flags, bytes(payload, payload.position(), payload.limit())));
        drainBacklog();
    }

    @Override
    public void requestFlush() {
        flushRequests++;
        flushDue = true;
    }

    @Override
    public void flushWhenWritable() {
        flushDue = true;
    }

    @Override
    public void writable() {
        writableCalls++;
    }

    @Override
    public Runnable watch(SelectableChannel channel, BooleanSupplier reader) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void fellBack(String how) {
        throw new AssertionError(how);
    }

    @Override
    public void ringDoorbell() {
        throw new AssertionError("a socket link needs no doorbell");
    }

    @Override
    public void fail(String reason) {
        throw new AssertionError(reason);
    }

    private void drainBacklog() {
        try {
            for (Queued next = backlog.peek();
                    next != null && tryWrite(next.type(), next.flags(), next.payload());
                    next = backlog.peek()) {
                backlog.remove();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static byte[] bytes(ByteBuffer buffer, int from, int to) {
        byte[] bytes = new byte[to - from];
        buffer.get(from, bytes);
        return bytes;
    }

    static final class Pull {
        final ExportedBody exported;
        final PullSource source;
        final long length;
        final List<String> outcomes = new ArrayList<>();
        int openChunks;
        private long handedOut;
        private String failure;

        Pull(ExportedBody exported, PullSource source, long length) {
            this.exported = exported;
            this.source = source;
            this.length = length;
        }

        PullChunk nextChunk(Body target, long bytes) {
            openChunks++;
            handedOut += bytes;
            return new Part(this, source, target, handedOut - bytes, bytes);
        }

        void skip(long bytes) {
            handedOut += bytes;
        }

        void grant(Body target, long bytes) {
            ((GrantedChunks.Incoming) source).grant(nextChunk(target, bytes));
        }

        boolean hasEnded() {
            return !outcomes.isEmpty();
        }
    }

    private record Part(Pull pull, PullSource source, Body body, long offset, long length) implements PullChunk {
        @Override
        public Segment target(long index, long most) {
            return body.run(offset + index, Math.min(most, length - index));
        }

        @Override
        public boolean done(String failure) {
            pull.failure = failure == null ? pull.failure : failure;
            return --pull.openChunks == 0 && (pull.failure != null || pull.handedOut == pull.length);
        }

        @Override
        public void finishPull(String failure) {
            pull.outcomes.add(Objects.requireNonNullElse(pull.failure, Objects.requireNonNullElse(failure, COPIED)));
        }
    }
}
