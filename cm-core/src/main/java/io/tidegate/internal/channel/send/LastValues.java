package io.tidegate.internal.channel.send;

import io.tidegate.internal.log.EventRecord;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The last events of each key, on the heap. Once they take a quarter of that, the keys that have been quiet for longest
 * give way. Its owner's lock or thread guards it.
 */
final class LastValues {
    /** What the table takes for a key beside its text, and for an event beside its record. */
    private static final long KEY_CHARGE = 192;

    private static final long EVENT_CHARGE = 64;

    private static final byte[] NO_RECORD = {};

    private final long perKey;
    private final long limit;
    /** The key that had an event last comes last. */
    private final Map<Object, ArrayDeque<Value>> byKey = new LinkedHashMap<>(16, 0.75f, true);

    private final Map<LargeEvent, ArrayDeque<Value>> bodies = new LinkedHashMap<>();
    private long bytes;
    private long size;
    private long replaced;
    private long evicted;

    /** One event. The table has a loose hold on its body. */
    record Value(
            long sequence,
            @SuppressWarnings("ArrayRecordComponent") byte[] bytes,
            @Nullable LargeEvent large) {
        ByteBuffer page() {
            return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        }
    }

    LastValues(long perKey) {
        this(perKey, Runtime.getRuntime().maxMemory() / 4);
    }

    LastValues(long perKey, long limit) {
        this.perKey = perKey;
        this.limit = limit;
    }

    /** Keeps a copy of a record. */
    void add(Object key, ByteBuffer page, int at, @Nullable LargeEvent large) {
        byte[] copy = new byte[EventRecord.room(page.getLong(at))];
        page.get(at, copy);
        add(key, new Value(EventRecord.sequence(page, at), copy, large));
    }

    /** Keeps only the sequence of an event that is on disk. */
    void add(Object key, long sequence) {
        add(key, new Value(sequence, NO_RECORD, null));
    }

    long size() {
        return size;
    }

    /** Returns how many events have made way for a later one of their key. */
    long replaced() {
        return replaced;
    }

    /** Returns how many have made way for lack of memory. */
    long evicted() {
        return evicted;
    }

    /** Returns those after a sequence, in order. */
    List<Value> after(long sequence) {
        return byKey.values().stream()
                .flatMap(ArrayDeque::stream)
                .filter(value -> value.sequence > sequence)
                .sorted(Comparator.comparingLong(Value::sequence))
                .toList();
    }

    /** Returns their bodies, oldest first. */
    Set<LargeEvent> bodies() {
        return bodies.keySet();
    }

    /** Evicts the event of a body, if it has that. */
    @SuppressWarnings("ReferenceEquality") // the very body
    void giveUp(LargeEvent large) {
        ArrayDeque<Value> values = bodies.get(large);
        if (values != null) {
            Value value =
                    values.stream().filter(one -> one.large == large).findAny().orElseThrow();
            values.remove(value);
            release(value);
            evicted++;
        }
    }

    /** Forgets all but the counts. */
    void clear() {
        byKey.values().forEach(values -> values.forEach(this::release));
        byKey.clear();
        bytes = 0;
    }

    private void add(Object key, Value value) {
        ArrayDeque<Value> values = byKey.get(key);
        if (values == null) {
            values = new ArrayDeque<>(1);
            byKey.put(key, values);
            bytes += charge(key);
        } else if (values.size() == perKey) {
            release(values.remove());
            replaced++;
        }
        values.add(value);
        size++;
        bytes += EVENT_CHARGE + value.bytes.length;
        if (value.large != null) {
            value.large.move(null, LargeEvent.Hold.LOOSE);
            bodies.put(value.large, values);
        }
        while (bytes > limit) {
            evictOldest();
        }
    }

    private void evictOldest() {
        Map.Entry<Object, ArrayDeque<Value>> quietest =
                byKey.entrySet().iterator().next();
        Value oldest = quietest.getValue().poll();
        if (oldest != null) {
            release(oldest);
            evicted++;
        }
        if (quietest.getValue().isEmpty()) {
            bytes -= charge(quietest.getKey());
            byKey.remove(quietest.getKey());
        }
    }

    private static long charge(Object key) {
        return KEY_CHARGE + (key instanceof String text ? text.length() : 0);
    }

    private void release(Value value) {
        size--;
        bytes -= EVENT_CHARGE + value.bytes.length;
        if (value.large != null) {
            bodies.remove(value.large);
            value.large.release();
        }
    }
}
