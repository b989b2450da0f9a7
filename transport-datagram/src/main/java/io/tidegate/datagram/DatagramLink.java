package io.tidegate.datagram;

import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.datagram.protocol.GroupMember;
import io.tidegate.datagram.protocol.Session;
import io.tidegate.spi.Body;
import io.tidegate.spi.ExportedBody;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Link;
import io.tidegate.spi.LinkHost;
import io.tidegate.spi.PullSource;
import io.tidegate.spi.SharedRuns;
import io.tidegate.stone.Source;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Carries frames on a {@link Session}. Its monitor guards that, the ranges that it serves and the batching; it is taken after the
 * connection's write lock, and is not held while frames are handed on. The loop owns the rest.
 */
final class DatagramLink implements Link {
    /** Writers are refused once so much waits for the network, and until only {@link #LOW_WATER} does. */
    private static final int HIGH_WATER = 256 << 10;

    private static final int LOW_WATER = HIGH_WATER / 4;
    /** A few times the cost of a send: a writer that pauses this long gains nothing from batching. */
    private static final long QUIET_NANOS = 20_000;

    private static final int READS_PER_POLL = 32;
    private static final int PATIENCE_FACTOR = 3;

    final LinkHost host;
    final Route route;
    final Session session;

    private final DatagramCarrier carrier;
    private final int piggybackLimit;
    private final Duration peerTimeout;
    private final ServedRanges served = new ServedRanges();
    private final PulledRanges pulled;
    private final FrameCutter cutter;
    private final JoinedGroups joined;
    private final Runnable stopWatching;
    private ByteBuffer frame = ByteBuffer.allocateDirect(4096).order(ByteOrder.LITTLE_ENDIAN);
    private boolean refuses;
    private boolean replyExpected = true;
    private boolean flushRequested;
    private boolean closed;
    private long lastSendAt;
    private long progress;
    private long stuckNanos;
    private long lastSerial;

    /** What the setup has settled. */
    record Route(InetAddress own, DatagramSender sender, DatagramReceiver receiver, int peersBuffer) {}

    @SuppressWarnings("NullAway") // its parts keep it, and call it only once this has returned
    DatagramLink(DatagramCarrier carrier, LinkHost host, Route route, int piggybackLimit, Duration peerTimeout) {
        this.carrier = carrier;
        this.host = host;
        this.route = route;
        this.piggybackLimit = piggybackLimit;
        this.peerTimeout = peerTimeout;
        session = new Session(route.sender, route.peersBuffer);
        pulled = new PulledRanges(host, carrier);
        cutter = new FrameCutter(host, Frames.longest(piggybackLimit), this::take);
        joined = new JoinedGroups(this, carrier);
        stopWatching = host.watch(route.receiver.channel, this::readOrFail);
        carrier.links.add(this);
    }

    @Override
    public int piggybackLimit() {
        return piggybackLimit;
    }

    @Override
    public synchronized @Nullable ByteBuffer claim(int bytes) {
        refuses |= session.unsent() >= HIGH_WATER;
        if (refuses) {
            return null;
        } else if (bytes > frame.capacity()) {
            int capacity = Math.min(Frames.longest(piggybackLimit), Math.max(bytes, 4 * frame.capacity()));
            frame = ByteBuffer.allocateDirect(capacity).order(ByteOrder.LITTLE_ENDIAN);
        }
        return frame.clear();
    }

    @Override
    public void commit(long header) {
        commit(header, null, 0, 0);
    }

    /** Sends the claimed frame, whose last bytes are those of a group if it has a member. A lone one goes at once, and a burst in full packets. */
    synchronized void commit(long header, @Nullable GroupMember member, long position, int length) {
        boolean first = session.unsent() == 0;
        session.write(frame.clear().putLong(0, header), 0, Frames.padded(Frames.length(header)));
        if (member != null) {
            session.share(length, member, position);
        }
        if (replyExpected || (first && carrier.now() - lastSendAt >= QUIET_NANOS)) {
            replyExpected = false;
            flush();
            return;
        } else if (session.hasFullPacket()) {
            transmit();
        }
        if (!flushRequested) {
            flushRequested = true;
            host.requestFlush();
        }
    }

    @Override
    public synchronized void flush() {
        flushRequested = false;
        session.push();
        transmit();
        lastSendAt = carrier.now();
    }

    /** Sends what is due, with more of what has been granted if there is room. From any thread. */
    synchronized void transmit() {
        if (closed) {
            return;
        }
        long now = carrier.now();
        session.transmit(now);
        boolean low = session.unsent() < LOW_WATER;
        if (low && refuses) {
            refuses = false;
            host.writable();
        }
        if (low && served.writeNext(session)) {
            for (boolean more = true; more && session.unsent() < 2 * LOW_WATER; ) {
                more = served.writeNext(session);
            }
            session.push();
            session.transmit(now);
            carrier.lookAt(session.unsent() < LOW_WATER ? now : Long.MAX_VALUE, host.inLoop());
        }
        carrier.lookAt(session.dueAt(), host.inLoop());
    }

    @Override
    public @Nullable SharedRuns share(Object publication, AttrList settings, boolean lossless) {
        return settings.find(DatagramTransport.MULTICAST)
                .map(group ->
                        carrier.groups.join(publication, DatagramTransport.group(group), this, nextSerial(), lossless))
                .orElse(null);
    }

    @Override
    public synchronized ExportedBody export(long id, Body body) {
        served.export(id, body);
        return new ExportedBody() {
            @Override
            public void stopSending() {
                synchronized (DatagramLink.this) {
                    served.stop(id);
                }
            }

            @Override
            public void release() {
                synchronized (DatagramLink.this) {
                    served.release(id);
                }
            }
        };
    }

    @Override
    public PullSource source(long id, long length, ByteBuffer locator) {
        return pulled.new Source(id);
    }

    /** Stops after a datagram that is not full: another is seldom behind it, and its events should not wait for the asking. */
    @Override
    public boolean poll() throws IOException {
        assert host.inLoop();
        DatagramReceiver receiver = route.receiver;
        for (int reads = 0; reads < READS_PER_POLL; reads++) {
            long number = receiver.next();
            if (number == DatagramReceiver.EMPTY) {
                return reads > 0;
            } else if (number >= 0) {
                boolean full = 2 * receiver.body.remaining() > receiver.body.capacity();
                receive(number, receiver.body);
                if (!full) {
                    break;
                }
            }
        }
        return true;
    }

    @Override
    public synchronized void beat(long nanos) {
        stuckNanos = session.awaitsAnswer() && session.progress() == progress ? stuckNanos + nanos : 0;
        progress = session.progress();
        session.shrinkIfIdle();
        // Longer than peer-timeout, so that a peer that is merely paused is judged by its lifeline.
        if (stuckNanos / PATIENCE_FACTOR >= peerTimeout.toNanos()) {
            host.fail("no data has been acknowledged for " + Units.formatDuration(Duration.ofNanos(stuckNanos))
                    + ", though the peer is alive" + route.sender.lastError()
                    + "; check the firewalls between the two, or lower udp.mtu");
        }
    }

    @Override
    public void close() {
        assert host.inLoop();
        synchronized (this) {
            flush();
            closed = true;
        }
        carrier.links.remove(this);
        joined.close();
        pulled.close();
        stopWatching.run();
        Endpoints.close(route.receiver.channel);
    }

    synchronized int memberships() {
        return session.members().size();
    }

    /** Skips those whose member's number is in use. */
    private synchronized long nextSerial() {
        do {
            lastSerial++;
        } while (session.members().contains(OwnFrames.memberOf(lastSerial)));
        return lastSerial;
    }

    private boolean readOrFail() {
        try {
            return poll();
        } catch (IOException e) {
            host.fail(String.valueOf(e.getMessage()));
            return false;
        }
    }

    private void receive(long number, ByteBuffer body) throws IOException {
        joined.drain(); // What the packet refers to was sent before it.
        synchronized (this) {
            session.receive(number, body, carrier.now());
            replyExpected |= session.read(cutter.room()) > 0;
        }
        while (cutter.cut()) {
            synchronized (this) {
                session.read(cutter.room());
            }
        }
        transmit(); // Not before, so that an inline handler's reply carries the acknowledgement.
    }

    private boolean take(int type, ByteBuffer payload) throws IOException {
        switch (type) {
            case OwnFrames.GRANT -> {
                synchronized (this) {
                    served.grant(payload.getLong(), payload.getLong(), payload.getLong());
                }
            }
            case OwnFrames.DATA -> pulled.fill(payload.getLong(), payload.getLong(), payload);
            case OwnFrames.JOIN -> joined.join(OwnFrames.Join.decode(payload));
            case OwnFrames.LEAVE -> joined.leave(payload.getLong());
            case OwnFrames.UNHEARD -> joined.unheard(payload.getLong());
            default -> {
                return false;
            }
        }
        return true;
    }
}
