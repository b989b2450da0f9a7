package io.tidegate.fabric.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.attr.AttrList;
import io.tidegate.fabric.fakes.Bodies;
import io.tidegate.fabric.fakes.FakeEnd;
import io.tidegate.fabric.fakes.FakeOffer;
import io.tidegate.fabric.provider.Guard;
import io.tidegate.fabric.ring.Ring;
import io.tidegate.fabric.ring.RingReader;
import io.tidegate.spi.Frames;
import io.tidegate.spi.LinkHost;
import io.tidegate.spi.Pull;
import io.tidegate.spi.PullSource;
import io.tidegate.spi.Wire;
import io.tidegate.tests.fuzz.Script;
import io.tidegate.tests.fuzz.Target;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** The content of a shared ring, through its reader and the fabric protocol's own frames, with one offer open. */
public final class RingTarget implements Target {
    private static final int CAPACITY = 2048;

    private final FakeEnd end = new FakeEnd(true, AttrList.empty());
    private final FinishedPulls finished = new FinishedPulls();
    private final PullThread pulls = new PullThread(end, finished, end::fail);
    private final ByteBuffer memory = ByteBuffer.allocateDirect(Ring.size(CAPACITY, 0));

    @Override
    public List<byte[]> seeds() {
        var spans = List.of(new Request.Span(0, 0, 4), new Request.Span(8, 1, 6));
        var guard = new Guard(1, 2, 3);
        return List.of(new Script()
                .numbers(1, 0)
                .frame(
                        Request.TYPE,
                        0,
                        0,
                        new Request(1, 10, guard, spans, ByteBuffer.allocate(32))
                                .encode()
                                .array())
                .frame(Cancel.TYPE, 0, 0, new Cancel(1).encode().array())
                .frame(
                        Response.TYPE,
                        0,
                        0,
                        new Response(1L << 32, "failed").encode().array())
                .numbers(150, 0, 7)
                .bytes());
    }

    @Override
    public boolean take(byte[] input) throws Exception {
        var host = new Host();
        var lane = new ManualLane();
        var link = new FabricLink(host, lane, lane, pulls, closed -> {});
        link.offer(new FakeOffer(Bodies.random(4, 4)));
        int start = memory.capacity() - CAPACITY;
        memory.put(0, new byte[memory.capacity()]).put(start, input, 0, Math.min(input.length, CAPACITY));
        try {
            new RingReader(new Ring(memory), link).drain();
        } catch (IOException refused) {
            assertThat(refused).hasMessageStartingWith("the shared ring is corrupt");
            return false;
        } finally {
            finished.poll();
            link.close();
            assertThat(lane.registrations).isZero();
        }
        assertThat(end.failures).as("faults of the pull thread").isEmpty();
        assertThat(host.failures)
                .hasSizeLessThan(2)
                .allMatch(why -> why.startsWith("the peer broke the fabric protocol"));
        return host.failures.isEmpty();
    }

    @Override
    public void close() {
        assertThat(pulls.stop()).isTrue();
    }

    /** Passes over the core's frames, and gives no pull a chunk. */
    private static final class Host implements LinkHost, Pull {
        final List<String> failures = new ArrayList<>();

        @Override
        public int receive(ByteBuffer frames, int from, int to) {
            long header = frames.getLong(from);
            int next = from;
            while (Frames.type(header) < Frames.FIRST_TRANSPORT_TYPE && next < to) {
                assertThat(Frames.length(header)).isBetween(Frames.HEADER, to - next);
                next += Frames.padded(Frames.length(header));
                header = frames.getLong(next);
            }
            return next;
        }

        @Override
        public Pull announce(ByteBuffer head, int from, int to, long length, PullSource source) {
            assertThat(length).isPositive();
            assertThat(to).isBetween(from, head.limit());
            return this;
        }

        @Override
        public void fail(String reason) {
            failures.add(reason);
        }

        @Override
        public Wire takeWire() {
            throw new AssertionError("the fabric leaves the wire alone");
        }

        @Override
        public void send(int type, int flags, ByteBuffer payload) {
            assertThat(payload.remaining()).isLessThanOrEqualTo(Frames.CONTROL_LIMIT - Frames.HEADER);
        }

        @Override
        public void requestFlush() {}

        @Override
        public void flushWhenWritable() {}

        @Override
        public void writable() {}

        @Override
        public void ringDoorbell() {}

        @Override
        public void stop() {}

        @Override
        public void finish(String failure) {}
    }
}
