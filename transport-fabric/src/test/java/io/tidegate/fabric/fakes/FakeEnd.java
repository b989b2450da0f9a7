package io.tidegate.fabric.fakes;

import io.tidegate.attr.AttrList;
import io.tidegate.spi.Body;
import io.tidegate.spi.CarrierHost;
import io.tidegate.spi.ExportedBody;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Link;
import io.tidegate.spi.LinkHost;
import io.tidegate.spi.PullChunk;
import io.tidegate.spi.PullSource;
import io.tidegate.spi.Segment;
import io.tidegate.spi.Terms;
import io.tidegate.spi.Wire;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.BooleanSupplier;

/** The core's side of one manager with one link. The test's thread is the loop, and the test is the schedule. */
public final class FakeEnd implements CarrierHost, LinkHost, Terms {
    public final List<Announced> announced = new CopyOnWriteArrayList<>();
    public final List<String> failures = new CopyOnWriteArrayList<>();
    public final AtomicIntegerArray sentByType = new AtomicIntegerArray(256);
    public final AtomicInteger asked = new AtomicInteger();
    public final AtomicInteger chunksInFlight = new AtomicInteger();
    public final byte[] secret = new byte[32];
    public volatile Runnable onPullsChanged = () -> {};
    public volatile Link link;

    /** The bodies that this end exports. */
    final Set<ExportedBody> exports = Collections.newSetFromMap(new IdentityHashMap<>());

    private final boolean dialler;
    private final AttrList settings;
    private final Object writeLock = new Object();
    private final ArrayDeque<Queued> backlog = new ArrayDeque<>();
    private long chunksAllowed = Long.MAX_VALUE;

    private record Queued(long header, ByteBuffer payload) {}

    public FakeEnd(boolean dialler, AttrList settings) {
        this.dialler = dialler;
        this.settings = settings;
    }

    /** A pull, with a target that is cut differently from any sender's body. */
    public static final class Announced {
        public final Body body;
        public final Body target;
        public volatile long handedOut;
        public volatile String outcome;
        private final PullSource source;
        private final Runnable onFinished;
        private int inFlight;
        private String failure;

        Announced(Body body, PullSource source, Runnable onFinished) {
            this.body = body;
            this.target = Bodies.blank((int) body.length(), 700_001);
            this.source = source;
            this.onFinished = onFinished;
        }
    }

    private record Part(FakeEnd end, Announced pull, PullSource source, long offset, long length) implements PullChunk {
        @Override
        public Segment target(long index, long most) {
            return pull.target.run(offset + index, Math.min(most, length - index));
        }

        @Override
        public boolean done(String failure) {
            synchronized (end) {
                pull.failure = pull.failure != null ? pull.failure : failure;
                end.chunksInFlight.decrementAndGet();
                return --pull.inFlight == 0 && (pull.failure != null || pull.handedOut == pull.target.length());
            }
        }

        @Override
        public void finishPull(String failure) {
            synchronized (end) {
                if (pull.outcome != null || pull.inFlight != 0) {
                    throw new AssertionError("finished twice, or with " + pull.inFlight + " chunks in flight");
                }
                pull.outcome = pull.failure != null ? pull.failure : failure != null ? failure : "copied";
            }
            pull.onFinished.run();
        }
    }

    /** Admits this many more chunks, and no others. */
    public void allowChunks(long count) {
        synchronized (this) {
            chunksAllowed = count;
        }
        onPullsChanged.run();
    }

    @Override
    public synchronized PullChunk nextChunk() {
        asked.incrementAndGet();
        for (Announced pull : announced) {
            long left = pull.target.length() - pull.handedOut;
            if (chunksAllowed > 0 && pull.failure == null && left > 0 && chunksInFlight.get() < pull.source.depth()) {
                long length = Math.min(left, pull.source.preferredChunk());
                PullChunk chunk = new Part(this, pull, pull.source, pull.handedOut, length);
                chunksAllowed--;
                pull.inFlight++;
                chunksInFlight.incrementAndGet();
                pull.handedOut += length;
                return chunk;
            }
        }
        return null;
    }

    @Override
    public long nanosUntilNextChunk() {
        return Long.MAX_VALUE;
    }

    @Override
    public boolean inLoop() {
        return true;
    }

    Announced announce(long id, Body body, ByteBuffer locator, Runnable onFinished) throws IOException {
        var pull = new Announced(body, link.source(id, body.length(), locator), onFinished);
        announced.add(pull);
        onPullsChanged.run();
        return pull;
    }

    /** These tests send only the transport's own frames. */
    @Override
    public int receive(ByteBuffer frames, int from, int to) {
        return from;
    }

    @Override
    public void send(int type, int flags, ByteBuffer payload) {
        sentByType.incrementAndGet(type);
        int length = payload.remaining();
        ByteBuffer copy = ByteBuffer.allocate(length).put(0, payload, payload.position(), length);
        synchronized (writeLock) {
            backlog.add(new Queued(Frames.header(Frames.HEADER + length, type, flags, 0), copy));
            writable();
        }
    }

    @Override
    public void writable() {
        synchronized (writeLock) {
            try {
                for (Queued frame = backlog.peek(); frame != null; frame = backlog.peek()) {
                    ByteBuffer room = link.claim(Frames.padded(Frames.length(frame.header())));
                    if (room == null) {
                        return;
                    }
                    room.put(room.position() + Frames.HEADER, frame.payload().array());
                    link.commit(backlog.remove().header());
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    @Override
    public void fail(String reason) {
        failures.add(reason);
    }

    @Override
    public AttrList settings() {
        return settings;
    }

    @Override
    public boolean dialler() {
        return dialler;
    }

    @Override
    public OptionalInt piggybackLimit() {
        return OptionalInt.empty();
    }

    @Override
    public String localAddress() {
        return "127.0.0.1:1";
    }

    @Override
    public byte[] secret() {
        return secret.clone();
    }

    @Override
    public Wire takeWire() {
        throw new AssertionError("the fabric leaves the wire alone");
    }

    @Override
    public void wakeLoop() {}

    @Override
    public void requestFlush() {}

    @Override
    public void flushWhenWritable() {}

    @Override
    public Runnable watch(SelectableChannel channel, BooleanSupplier reader) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void fellBack(String how) {
        throw new AssertionError(how);
    }

    @Override
    public void ringDoorbell() {}
}
