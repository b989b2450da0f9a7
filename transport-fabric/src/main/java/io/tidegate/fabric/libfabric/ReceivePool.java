package io.tidegate.fabric.libfabric;

import io.tidegate.fabric.nativecalls.Endpoint;
import io.tidegate.fabric.nativecalls.FabricException;
import io.tidegate.fabric.nativecalls.OperationPoster;
import io.tidegate.fabric.nativecalls.Region;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The receive buffers that all of a port's peers share. A buffer is posted, arrives under the lock on any thread, is
 * taken and handed on by the loop, and is posted again at the loop's next turn: no lane ever keeps one.
 */
final class ReceivePool {
    private static final int POOL_BYTES = 2 << 20;

    /** Buffers a power of two apart would all start in the same few cache sets, and push each other out. */
    static final int STAGGER = 128;

    private final ByteBuffer memory;
    private final Region region;
    private final OperationPoster transfers;
    private final Contexts contexts;
    private final int size;
    private final Slot[] slots;

    // Guarded by the port's lock.
    private final ArrayDeque<Slot> arrived;

    /** Written under the lock, whose release publishes it. Outside, it is only a hint. */
    private final AtomicBoolean anyArrived = new AtomicBoolean();

    // The loop's.
    private final ArrayDeque<Slot> taken;
    private final ArrayDeque<Slot> spent;
    private long posts;

    /** Takes messages from the pool. */
    interface MessageHandler {
        /** Takes one message, which was matched with the {@code post}th receive, and is done with it on return. */
        void message(ByteBuffer buffer, int at, int length, long post);
    }

    ReceivePool(Endpoint endpoint, Registrations registrations, OperationPoster transfers, Contexts contexts, int size)
            throws FabricException {
        this.transfers = transfers;
        this.contexts = contexts;
        this.size = size;
        slots = new Slot
                [(int) Math.min(POOL_BYTES / (size + STAGGER), endpoint.traits().receiveQueue())];
        memory = ByteBuffer.allocateDirect(POOL_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        region = registrations.registerOwn(memory, Region.Use.MESSAGES);
        arrived = new ArrayDeque<>(slots.length);
        taken = new ArrayDeque<>(slots.length);
        spent = new ArrayDeque<>(slots.length);
        for (int i = 0; i < slots.length; i++) {
            slots[i] = new Slot(i * (size + STAGGER));
            spent.add(slots[i]);
        }
    }

    /** Posts the buffers that have been handed on, and returns 0 or an error code. In the loop, under the lock. */
    int repost() {
        for (Slot slot = spent.peek(); slot != null; slot = spent.peek()) {
            long context = contexts.acquire(slot);
            int status = transfers.receive(region, slot.offset, size, context);
            if (status != 0) {
                contexts.release(context);
                return status == OperationPoster.AGAIN ? 0 : status;
            }
            slot.post = posts++;
            spent.remove();
        }
        return 0;
    }

    boolean anyArrived() {
        return anyArrived.get();
    }

    /** Takes what has arrived, for {@link #handOn}. In the loop, under the lock. */
    void take() {
        if (anyArrived.get()) {
            for (Slot slot = arrived.poll(); slot != null; slot = arrived.poll()) {
                taken.add(slot);
            }
            anyArrived.lazySet(false);
        }
    }

    /** Hands on what was taken, and tells whether there was any. In the loop, outside the lock. */
    boolean handOn(MessageHandler reader) {
        boolean any = !taken.isEmpty();
        for (Slot slot = taken.poll(); slot != null; slot = taken.poll()) {
            long post = slot.post;
            slot.post = Long.MAX_VALUE;
            spent.add(slot);
            reader.message(memory, slot.offset, slot.length, post);
        }
        return any;
    }

    /** Returns the place of the earliest receive that has not been handed on. In the loop. */
    long earliestOpenPost() {
        long earliest = Long.MAX_VALUE;
        for (Slot slot : slots) {
            earliest = Math.min(earliest, slot.post);
        }
        return earliest;
    }

    private final class Slot implements Operation {
        final int offset;
        long post = Long.MAX_VALUE;
        int length;

        Slot(int offset) {
            this.offset = offset;
        }

        @Override
        public void completed(long received) {
            length = received < 0 || received > size ? 0 : (int) received;
            arrived.add(this);
            anyArrived.lazySet(true);
        }

        /** Nothing tells whose message it was. If it was a peer's, that peer's next number shows the gap. */
        @Override
        public void failed(String cause) {
            completed(0);
        }
    }
}
