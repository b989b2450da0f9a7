package io.tidegate.fabric.fakes;

import io.tidegate.attr.AttrList;
import io.tidegate.spi.Body;
import io.tidegate.spi.CarrierHost;
import io.tidegate.spi.Chunk;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Link;
import io.tidegate.spi.LinkHost;
import io.tidegate.spi.Pull;
import io.tidegate.spi.PullSource;
import io.tidegate.spi.Terms;
import io.tidegate.spi.Wire;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;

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
    public final class Announced implements Pull {
        public final String head;
        public final Body target;
        public final PullSource source;
        public volatile long handedOut;
        public volatile String outcome;
        private int inFlight;
        private boolean stopped;

        Announced(String head, long length, PullSource source) {
            this.head = head;
            this.target = Bodies.blank((int) length, 700_001);
            this.source = source;
        }

        @Override
        public void stop() {
            synchronized (FakeEnd.this) {
                stopped = true;
            }
        }

        @Override
        public void finish(String failure) {
            synchronized (FakeEnd.this) {
                if (outcome != null || inFlight != 0) {
                    throw new AssertionError("finished twice, or with " + inFlight + " chunks in flight");
                }
                outcome = failure == null ? "copied" : failure;
            }
        }
    }

    private record Part(FakeEnd end, Announced pull, PullSource source, Body target, long offset, long length)
            implements Chunk {
        @Override
        public void done() {
            synchronized (end) {
                pull.inFlight--;
                end.chunksInFlight.decrementAndGet();
            }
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
    public synchronized Chunk nextChunk() {
        asked.incrementAndGet();
        for (Announced pull : announced) {
            long left = pull.target.length() - pull.handedOut;
            if (chunksAllowed > 0 && !pull.stopped && left > 0 && chunksInFlight.get() < pull.source.depth()) {
                long length = Math.min(left, pull.source.preferredChunk());
                Chunk chunk = new Part(this, pull, pull.source, pull.target, pull.handedOut, length);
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
    public Pull announce(ByteBuffer head, int from, int to, long length, PullSource source) {
        String text = StandardCharsets.UTF_8.decode(head.slice(from, to - from)).toString();
        Announced pull = new Announced(text, length, source);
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
    public void ringDoorbell() {}
}
