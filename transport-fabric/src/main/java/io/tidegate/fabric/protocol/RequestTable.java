package io.tidegate.fabric.protocol;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Open requests by id. An id is a slot's index in its low half and the slot's generation in its high half, so one that
 * is stale or invented finds nothing. It belongs to the loop.
 */
final class RequestTable<T> {
    private final List<Slot<T>> slots = new ArrayList<>();
    private final ArrayDeque<Slot<T>> free = new ArrayDeque<>();

    private static final class Slot<T> {
        long id;

        @Nullable
        T entry;
    }

    long add(T entry) {
        Slot<T> slot = free.poll();
        if (slot == null) {
            slot = new Slot<>();
            slot.id = slots.size();
            slots.add(slot);
        }
        slot.id += 1L << 32;
        slot.entry = entry;
        return slot.id;
    }

    /** Returns the entry and frees its slot, or returns null if the id is not open. */
    @Nullable
    T remove(long id) {
        int index = (int) id;
        if (index < 0 || index >= slots.size()) {
            return null;
        }
        Slot<T> slot = slots.get(index);
        T entry = slot.entry;
        if (slot.id != id || entry == null) {
            return null;
        }
        slot.entry = null;
        free.push(slot);
        return entry;
    }

    List<T> removeAll() {
        List<T> entries = new ArrayList<>();
        for (Slot<T> slot : slots) {
            T entry = remove(slot.id);
            if (entry != null) {
                entries.add(entry);
            }
        }
        return entries;
    }
}
