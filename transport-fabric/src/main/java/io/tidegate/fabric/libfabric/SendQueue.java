package io.tidegate.fabric.libfabric;

import io.tidegate.fabric.nativecalls.FabricException;
import io.tidegate.fabric.nativecalls.OperationPoster;
import io.tidegate.fabric.nativecalls.Region;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One lane's outgoing messages: a ring of buffers, each filled, sealed, posted and freed in turn. The ring is also the
 * queue for posts that meet EAGAIN. As it is the lane's own, a peer that takes nothing uses up nobody else's.
 *
 * <p>Guarded by the port's lock, except that the lane's one writer may ask for room and fill the next buffer without it.
 */
final class SendQueue {
    private static final int RING_BYTES = 256 << 10;

    private final FabricPort port;
    private final LaneRoute route;
    private final Runnable onFreed;
    private final Consumer<String> onError;
    private final ByteBuffer memory;
    private final Region region;
    private final Slot[] slots;
    private final int size;
    private final long injectSize;
    private long sealed;
    private long posted;
    private volatile long freed;

    /** The rest of a frame too long for one message. While there is one, the writer stays out of the ring. */
    private volatile @Nullable ByteBuffer longFrame;

    SendQueue(FabricPort port, LaneRoute route, Runnable onFreed, Consumer<String> onError) throws FabricException {
        this.port = port;
        this.route = route;
        this.onFreed = onFreed;
        this.onError = onError;
        size = route.messageBytes();
        injectSize = port.endpoint().traits().injectSize();
        slots = new Slot[Integer.highestOneBit(RING_BYTES / size)];
        memory = ByteBuffer.allocateDirect(slots.length * (size + ReceivePool.STAGGER))
                .order(ByteOrder.LITTLE_ENDIAN);
        region = port.registrations().registerOwn(memory, Region.Use.MESSAGES);
        for (int i = 0; i < slots.length; i++) {
            slots[i] = new Slot(i * (size + ReceivePool.STAGGER));
        }
    }

    ByteBuffer newView() {
        return memory.duplicate().order(ByteOrder.LITTLE_ENDIAN);
    }

    boolean hasRoom() {
        return longFrame == null && sealed - freed < slots.length;
    }

    /** Returns where the next message starts, given that there is room. */
    int next() {
        return slot(sealed).offset;
    }

    /** Queues the next message, whose length includes the room left for its header. */
    void seal(int length) {
        seal(length, false);
    }

    /** Queues a message of the full size that holds only a ping, before there is a writer. */
    void sealPing() {
        memory.putLong(next() + MessageHeader.BYTES, Ping.header(size - MessageHeader.BYTES));
        seal(size);
    }

    /** Queues a frame in as many messages as it takes, and keeps the buffer until {@link #hasRoom} again. */
    void sealLong(ByteBuffer frame) {
        longFrame = frame;
    }

    /** Posts what the provider will take, and tells whether that was anything. */
    boolean pump() {
        long before = posted;
        do {
            cutLongFrame();
        } while (posted < sealed && post(slot(posted)));
        return posted != before;
    }

    boolean hasUnposted() {
        return posted < sealed || longFrame != null;
    }

    boolean hasInFlight() {
        return freed < posted;
    }

    /** Returns a count that changes whenever a message moves on. */
    long moves() {
        return posted + freed;
    }

    /** Forgets what is not posted. The writer has finished. */
    void dropUnposted() {
        sealed = posted;
        longFrame = null;
    }

    void release() {
        port.endpoint().release(region);
    }

    private void seal(int length, boolean continued) {
        Slot slot = slot(sealed);
        MessageHeader.write(memory, slot.offset, route.tag(), (int) sealed, route.lane(), continued);
        slot.length = length;
        sealed++;
    }

    private void cutLongFrame() {
        ByteBuffer frame = longFrame;
        if (frame == null || sealed - freed == slots.length) {
            return;
        }
        int bytes = Math.min(frame.remaining(), size - MessageHeader.BYTES);
        memory.put(next() + MessageHeader.BYTES, frame, frame.position(), bytes);
        frame.position(frame.position() + bytes);
        seal(MessageHeader.BYTES + bytes, frame.hasRemaining());
        if (!frame.hasRemaining()) {
            longFrame = null;
        }
    }

    private boolean post(Slot slot) {
        boolean inject = slot.length <= injectSize;
        int status = inject ? port.transfers().inject(region, slot.offset, slot.length, route.peer()) : send(slot);
        if (status != 0) {
            if (status != OperationPoster.AGAIN) {
                onError.accept("a send was refused: " + port.poller().refusal(status));
            }
            return false;
        }
        posted++;
        slot.inFlight = !inject;
        if (inject) {
            free();
        }
        return true;
    }

    private int send(Slot slot) {
        long context = port.contexts().acquire(slot);
        int status = port.transfers().send(region, slot.offset, slot.length, route.peer(), context);
        if (status != 0) {
            port.contexts().release(context);
        }
        return status;
    }

    private void free() {
        long first = freed;
        while (first < posted && !slot(first).inFlight) {
            first++;
        }
        freed = first;
    }

    private Slot slot(long number) {
        return slots[(int) number & (slots.length - 1)];
    }

    private final class Slot implements Operation {
        final int offset;
        int length;
        boolean inFlight;

        Slot(int offset) {
            this.offset = offset;
        }

        @Override
        public void completed(long unused) {
            inFlight = false;
            free();
            onFreed.run();
        }

        @Override
        public void failed(String cause) {
            onError.accept("a send failed: " + cause + "; " + port.profile().advice());
            completed(0);
        }
    }
}
