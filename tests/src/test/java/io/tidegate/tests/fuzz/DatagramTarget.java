package io.tidegate.tests.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.datagram.protocol.Group;
import io.tidegate.datagram.protocol.GroupCache;
import io.tidegate.datagram.protocol.PacketSink;
import io.tidegate.datagram.protocol.Session;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The bodies of authentic datagrams, each behind two bytes for its length and one that is odd for a multicast. They go to a session
 * that has bytes in flight. They are refused as a breach of the protocol, or else the session goes on.
 */
public final class DatagramTarget implements Target {
    private static final int BUFFER = 1 << 16;

    private static final class Sink implements PacketSink {
        final List<byte[]> sent = new ArrayList<>();
        private final ByteBuffer body = Target.buffer(new byte[3 + Session.SMALLEST_BODY]);

        @Override
        public ByteBuffer begin() {
            return body.clear().position(3);
        }

        @Override
        public long send() {
            body.putShort(0, (short) (body.position() - 3));
            sent.add(Arrays.copyOf(body.array(), body.position()));
            assertThat(sent.size()).as("packets sent").isLessThan(10_000);
            return sent.size() - 1L;
        }
    }

    @Override
    public List<byte[]> seeds() throws ProtocolException {
        var first = new Sink();
        var second = new Sink();
        started(first);
        Session answering = started(second);
        for (int number : List.of(0, 2, 3)) {
            answering.receive(number, Target.buffer(first.sent.get(number)).position(3), 0);
            answering.transmit(0);
        }
        return List.of(Target.join(first.sent), Target.join(second.sent));
    }

    @Override
    public boolean take(byte[] input) {
        Session session = started(new Sink());
        var cache = new GroupCache(0);
        session.add(cache);
        session.add(new Group(new Sink(), () -> {}).join(0, true, Session.SMALLEST_BODY, BUFFER, () -> {}, 0));
        ByteBuffer in = Target.buffer(input);
        try {
            for (long number = 0; in.remaining() >= 3; number++) {
                int length = in.getChar();
                boolean multicast = (in.get() & 1) != 0;
                ByteBuffer body = in.slice(in.position(), Math.min(length, in.remaining()))
                        .order(in.order());
                in.position(in.position() + body.remaining());
                long now = number * 300_000;
                if (!multicast) {
                    session.receive(number, body, now);
                } else if (cache.receive(body)) {
                    session.report(cache, now);
                }
                for (ByteBuffer room = ByteBuffer.allocate(BUFFER); session.read(room) > 0; ) {
                    room.clear();
                }
                session.transmit(now);
                assertThat(session.dueAt()).as("the next timer").isGreaterThan(now);
            }
            return true;
        } catch (ProtocolException refused) {
            assertThat(refused).hasMessageStartingWith("the peer broke the datagram protocol");
            return false;
        }
    }

    private static Session started(Sink sink) {
        var session = new Session(sink, BUFFER);
        session.write(ByteBuffer.allocate(2000), 0, 2000);
        session.push();
        session.transmit(0);
        return session;
    }
}
