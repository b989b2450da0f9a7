package io.tidegate.internal.memory;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A pool's free slots, and the choice of which slabs to keep. Thread-safe; slabs are retired outside the lock, as
 * that runs a plugin's code.
 */
final class FreeLists {
    /** Room beyond the cap for shared slabs that are partly used. */
    private static final long SLACK = 4 << 20;

    private final long limit;

    /** By slot size, the arenas with room. The first was freed last, so it is the likeliest to be in cache. */
    private final Map<Integer, Deque<Arena>> withRoom = new HashMap<>();

    /** The arenas with nothing leased, longest idle first. */
    private final Set<Arena> idle = new LinkedHashSet<>();

    private long mapped;
    private volatile boolean closed;

    FreeLists(long cap) {
        long bounded = Math.min(cap, Long.MAX_VALUE / 2);
        limit = bounded + bounded / 8 + SLACK;
    }

    /** {@return a slot of at least this size, or null if none is free} */
    synchronized @Nullable Slot take(int bytes) {
        Deque<Arena> arenas = arenasOf(SizeClasses.slotSize(bytes));
        Arena arena = arenas.peekFirst();
        if (arena == null) {
            return null;
        }
        if (arena.isIdle()) {
            idle.remove(arena);
        }
        Slot slot = arena.take();
        if (!arena.hasRoom()) {
            arenas.removeFirst();
        }
        return slot;
    }

    /** Adds a new arena, and takes its first slot. */
    synchronized Slot add(Arena arena) {
        mapped += arena.slabSize;
        Slot slot = arena.take();
        if (arena.hasRoom()) {
            arenasOf(arena.slotSize).addFirst(arena);
        }
        return slot;
    }

    void giveBack(List<Slot> slots, boolean reusable) {
        List<Arena> dropped = new ArrayList<>();
        synchronized (this) {
            for (Slot slot : slots) {
                Arena arena = slot.arena();
                if (reusable && !arena.hasRoom()) {
                    arenasOf(arena.slotSize).addFirst(arena);
                }
                arena.giveBack(slot, reusable);
                if (arena.isIdle() && arena.hasQuarantinedSlots()) {
                    drop(arena, dropped);
                } else if (arena.isIdle()) {
                    idle.add(arena);
                }
            }
            dropIdle(0, dropped);
        }
        retire(dropped);
    }

    /** Retires idle slabs until one more of this size would fit. */
    void makeRoom(int bytes) {
        List<Arena> dropped = new ArrayList<>();
        synchronized (this) {
            dropIdle(bytes, dropped);
        }
        retire(dropped);
    }

    void close() {
        closed = true;
        makeRoom(0);
    }

    boolean isClosed() {
        return closed;
    }

    private void dropIdle(int wanted, List<Arena> dropped) {
        while (!idle.isEmpty() && (closed || mapped + wanted > limit)) {
            drop(idle.iterator().next(), dropped);
        }
    }

    private void drop(Arena arena, List<Arena> dropped) {
        idle.remove(arena);
        arenasOf(arena.slotSize).removeLastOccurrence(arena);
        mapped -= arena.slabSize;
        dropped.add(arena);
    }

    private Deque<Arena> arenasOf(int slotSize) {
        return withRoom.computeIfAbsent(slotSize, size -> new ArrayDeque<>());
    }

    private static void retire(List<Arena> arenas) {
        for (Arena arena : arenas) {
            RetiredSlabs.retire(arena.slab);
        }
    }
}
