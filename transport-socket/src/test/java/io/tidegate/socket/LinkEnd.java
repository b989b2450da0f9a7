package io.tidegate.socket;

import io.tidegate.spi.Body;
import io.tidegate.spi.Chunk;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Link;
import io.tidegate.spi.LinkHost;
import io.tidegate.spi.Offer;
import io.tidegate.spi.Pull;
import io.tidegate.spi.PullSource;
import io.tidegate.spi.Wire;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;

/** Plays the core for one end of a link, on the test's thread and with a clock that the test moves. */
final class LinkEnd implements LinkHost {
    static final String COPIED = "copied";

    final CountingWire wire;
    final Link link;
    final List<byte[]> frames = new ArrayList<>();
    final List<Announced> announced = new ArrayList<>();
    long nanos;
    int flushRequests;
    int writableCalls;

    private final Deque<Queued> backlog = new ArrayDeque<>();
    private boolean flushDue;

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

    Offered offer(Body body, byte... head) throws IOException {
        Offered offer = new Offered(body, ByteBuffer.wrap(head));
        link.offer(offer);
        return offer;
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
    public Pull announce(ByteBuffer head, int from, int to, long length, PullSource source) {
        Announced pull = new Announced(bytes(head, from, to), length, source, frames.size());
        announced.add(pull);
        return pull;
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

    static final class Offered implements Offer {
        final List<String> outcomes = new ArrayList<>();
        private final Body body;
        private final ByteBuffer head;

        Offered(Body body, ByteBuffer head) {
            this.body = body;
            this.head = head;
        }

        @Override
        public ByteBuffer head() {
            return head;
        }

        @Override
        public Body body() {
            return body;
        }

        @Override
        public void finish(String failure) {
            outcomes.add(Objects.requireNonNullElse(failure, COPIED));
        }
    }

    static final class Announced implements Pull {
        final byte[] head;
        final long length;
        final PullSource source;
        final int framesBefore;
        final List<String> outcomes = new ArrayList<>();
        int openChunks;
        private long handedOut;

        Announced(byte[] head, long length, PullSource source, int framesBefore) {
            this.head = head;
            this.length = length;
            this.source = source;
            this.framesBefore = framesBefore;
        }

        Chunk nextChunk(Body target, long bytes) {
            openChunks++;
            handedOut += bytes;
            return new Part(this, source, target, handedOut - bytes, bytes);
        }

        void grant(Body target, long bytes) {
            ((Pulls.Incoming) source).grant(nextChunk(target, bytes));
        }

        @Override
        public void stop() {}

        @Override
        public void finish(String failure) {
            if (openChunks != 0) {
                throw new AssertionError("finished with " + openChunks + " chunks open");
            }
            outcomes.add(Objects.requireNonNullElse(failure, COPIED));
        }
    }

    private record Part(Announced pull, PullSource source, Body target, long offset, long length) implements Chunk {
        @Override
        public void done() {
            pull.openChunks--;
        }
    }
}
