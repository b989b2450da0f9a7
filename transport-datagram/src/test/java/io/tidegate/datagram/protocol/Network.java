package io.tidegate.datagram.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.ObjLongConsumer;

/** A seeded network on a simulated clock, and the sessions on it. Each stream's bytes follow from their offsets. */
final class Network {
    static final long MS = 1_000_000;
    static final int BODY = 1448;
    private static final int BUFFER = 4 << 20;

    final SplittableRandom random;
    long now;
    private final List<End> ends = new ArrayList<>();
    private final PriorityQueue<Delivery> deliveries =
            new PriorityQueue<>(Comparator.comparingLong(Delivery::at).thenComparingLong(Delivery::serial));
    private long serial;

    private record Delivery(long at, long serial, Runnable arrive) {}

    interface Taker {
        void take(long number, ByteBuffer body) throws ProtocolException;
    }

    Network(long seed) {
        random = new SplittableRandom(seed);
    }

    static byte byteAt(long offset) {
        return (byte) ((offset * 0x9E37_79B9_7F4A_7C15L) >>> 56);
    }

    static ByteBuffer bytes(long offset, int length) {
        byte[] bytes = new byte[length];
        for (int i = 0; i < length; i++) {
            bytes[i] = byteAt(offset + i);
        }
        return ByteBuffer.wrap(bytes);
    }

    /** Returns the first of two ends. */
    End connect(Way out, Way back) {
        var first = new End(out);
        var second = new End(back);
        first.meet(second);
        second.meet(first);
        return first;
    }

    void at(long time, Runnable action) {
        deliveries.add(new Delivery(time, serial++, action));
    }

    void transmitAll() {
        ends.forEach(End::transmit);
    }

    /** Runs until a condition holds, and fails if that takes more simulated time than this. */
    void runUntil(BooleanSupplier done, long most) {
        long deadline = now + most;
        transmitAll();
        while (!done.getAsBoolean()) {
            long timer =
                    ends.stream().mapToLong(end -> end.session.dueAt()).min().orElseThrow();
            long delivery = deliveries.isEmpty() ? Long.MAX_VALUE : deliveries.peek().at;
            assertThat(Math.min(timer, delivery))
                    .as("the time of the next step")
                    .isLessThanOrEqualTo(deadline);
            if (delivery <= timer) {
                now = Math.max(now, delivery);
                deliveries.remove().arrive.run();
            } else {
                now = Math.max(now + 1, timer);
                transmitAll();
            }
        }
    }

    void runFor(long nanos) {
        long until = now + nanos;
        at(until, () -> {});
        runUntil(() -> now >= until, nanos);
    }

    /** One direction of a path, which several ends may share. */
    final class Way {
        long delay = MS / 10;
        long jitter;
        double loss;
        double repeats;
        int largest = BODY;
        /** With a rate, it drops what would wait for longer than {@link #queue}. */
        double bytesPerNano = Double.POSITIVE_INFINITY;

        long queue = 5 * MS;
        long bytes;
        long packets;
        long dropped;
        private long freeAt;

        void carry(long number, byte[] body, Taker taker) {
            bytes += body.length;
            packets++;
            if (freeAt - now > queue || body.length > largest || random.nextDouble() < loss) {
                dropped++;
                return;
            }
            freeAt = Math.max(freeAt, now) + (long) (body.length / bytesPerNano);
            for (int copies = random.nextDouble() < repeats ? 2 : 1; copies > 0; copies--) {
                at(freeAt + delay + random.nextLong(jitter + 1), () -> {
                    try {
                        taker.take(number, ByteBuffer.wrap(body).order(ByteOrder.LITTLE_ENDIAN));
                    } catch (ProtocolException e) {
                        throw new AssertionError(e);
                    }
                });
            }
        }
    }

    /** Numbers packets, and hands on a copy of each. */
    static final class Sink implements PacketSink {
        private final ByteBuffer body = ByteBuffer.allocate(BODY).order(ByteOrder.LITTLE_ENDIAN);
        private final ObjLongConsumer<byte[]> out;
        private long number;

        Sink(ObjLongConsumer<byte[]> out) {
            this.out = out;
        }

        @Override
        public ByteBuffer begin() {
            return body.clear();
        }

        @Override
        public long send() {
            out.accept(Arrays.copyOf(body.array(), body.position()), number);
            return number++;
        }
    }

    /** A session that checks each byte that it gets. */
    final class End {
        final Session session;
        final Way way;
        End peer;
        long written;
        long read;
        /** It writes up to here, as fast as its session takes it. */
        long goal;

        GroupMember member;
        private final ByteBuffer arrived = ByteBuffer.allocate(1 << 16);

        private End(Way way) {
            this.way = way;
            session = new Session(new Sink((body, number) -> way.carry(number, body, peer::take)), BUFFER);
            ends.add(this);
        }

        private void meet(End other) {
            peer = other;
        }

        boolean isDelivered() {
            return peer.read == goal && !session.awaitsAnswer();
        }

        void transmit() {
            session.transmit(now);
            while (written < goal && session.unsent() < 64 << 10) {
                int length = (int) Math.min(goal - written, 1 + random.nextInt(8000));
                session.write(bytes(written, length), 0, length);
                if (member != null) {
                    session.share(length, member, written);
                }
                written += length;
                session.push();
                session.transmit(now);
            }
        }

        private void take(long number, ByteBuffer body) throws ProtocolException {
            session.receive(number, body, now);
            for (int count; (count = session.read(arrived.clear())) > 0; read += count) {
                if (arrived.flip().mismatch(bytes(read, count)) >= 0) {
                    throw new AssertionError("a wrong byte after " + read);
                }
            }
            transmit();
        }
    }
}
