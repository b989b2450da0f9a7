package io.tidegate.fabric.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.attr.AttrList;
import io.tidegate.fabric.fakes.FakeEnd;
import io.tidegate.fabric.provider.Guard;
import io.tidegate.fabric.ring.Ring;
import io.tidegate.fabric.ring.RingReader;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Link;
import io.tidegate.spi.LinkHost;
import io.tidegate.spi.Wire;
import io.tidegate.tests.fuzz.Script;
import io.tidegate.tests.fuzz.Target;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SelectableChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** The content of a shared ring, through its reader, the transport's own frames and the locators of REQUESTs. */
public final class RingTarget implements Target {
    private static final int CAPACITY = 2048;
    private static final int REQUEST = 4;

    private final FakeEnd end = new FakeEnd(true, AttrList.empty());
    private final FinishedPulls finished = new FinishedPulls();
    private final PullThread pulls = new PullThread(end, finished, end::fail);
    private final ByteBuffer memory = ByteBuffer.allocateDirect(Ring.size(CAPACITY, 0));

    @Override
    public List<byte[]> seeds() {
        var spans = List.of(new BodyLocator.Span(0, 0, 4), new BodyLocator.Span(8, 1, 6));
        return List.of(new Script()
                .numbers(1, 0)
                .frame(
                        REQUEST,
                        0,
                        0,
                        new BodyLocator(new Guard(1, 2, 3), spans).encode().array())
                .numbers(150, 0, 7)
                .bytes());
    }

    @Override
    public boolean take(byte[] input) throws Exception {
        var host = new Host();
        var lane = new ManualLane();
        var link = new FabricLink(host, lane, lane, pulls, closed -> {});
        host.link = link;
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
        }
        assertThat(end.failures).as("faults of the pull thread").isEmpty();
        assertThat(host.failures)
                .hasSizeLessThan(2)
                .allMatch(why -> why.startsWith("the peer broke the fabric protocol"));
        return host.failures.isEmpty() && !host.locatorRefused;
    }

    @Override
    public void close() {
        assertThat(pulls.stop()).isTrue();
    }

    /** Takes a REQUEST's whole payload as the locator of 10 bytes, and passes over the core's other frames. */
    private static final class Host implements LinkHost {
        Link link;
        boolean locatorRefused;
        final List<String> failures = new ArrayList<>();

        @Override
        public int receive(ByteBuffer frames, int from, int to) {
            long header = frames.getLong(from);
            int next = from;
            while (Frames.type(header) < Frames.FIRST_TRANSPORT_TYPE && next < to) {
                assertThat(Frames.length(header)).isBetween(Frames.HEADER, to - next);
                if (Frames.type(header) == REQUEST) {
                    locate(frames.slice(next + Frames.HEADER, Frames.length(header) - Frames.HEADER));
                }
                next += Frames.padded(Frames.length(header));
                header = frames.getLong(next);
            }
            return next;
        }

        private void locate(ByteBuffer locator) {
            try {
                link.source(1, 10, locator.order(ByteOrder.LITTLE_ENDIAN));
            } catch (IOException refused) {
                assertThat(refused).hasMessageStartingWith("it sent a REQUEST");
                locatorRefused = true;
            }
        }

        @Override
        public boolean inLoop() {
            return true;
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
}
