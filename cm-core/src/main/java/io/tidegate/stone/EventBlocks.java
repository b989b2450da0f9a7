package io.tidegate.stone;

import io.tidegate.Block;
import io.tidegate.DynamicEvent;
import io.tidegate.internal.format.Codecs;
import java.lang.reflect.ParameterizedType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the blocks inside an event: in records, dynamic events, arrays, lists, sets, maps and optionals. */
final class EventBlocks {
    private static final ClassValue<Boolean> MAY_HOLD = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return mayHold(type, new HashSet<>());
        }
    };

    private static final ClassValue<RecordParts> RECORDS = new ClassValue<>() {
        @Override
        protected RecordParts computeValue(Class<?> type) {
            return new RecordParts(type);
        }
    };

    private EventBlocks() {}

    /** {@return false if the event's type shows that it has no block} */
    static boolean mayBeIn(Object event) {
        return event instanceof DynamicEvent dynamic
                ? Codecs.holdsBlocks(dynamic.format())
                : MAY_HOLD.get(event.getClass());
    }

    /** {@return the same event with new leases, which are added to {@code leases}} */
    static Object retain(Object event, List<Block> leases) {
        return replace(event, block -> {
            Block lease = block.retain();
            leases.add(lease);
            return lease;
        });
    }

    /** Closes the blocks of {@code result} that did not come from {@code origin}. */
    static void closeNew(Object result, Object origin) {
        if (result != origin && mayBeIn(result)) {
            Set<Block> made = in(result);
            made.removeAll(in(origin));
            made.forEach(Block::close);
        }
    }

    private static Set<Block> in(Object event) {
        Set<Block> found = Collections.newSetFromMap(new IdentityHashMap<>());
        replace(event, block -> {
            found.add(block);
            return block;
        });
        return found;
    }

    /** Rebuilds only what holds a block that changes, and shares the rest. */
    private static Object replace(Object value, UnaryOperator<Block> change) {
        if (value instanceof Block block) {
            return change.apply(block);
        } else if (!mayBeIn(value)) {
            return value;
        } else if (value instanceof DynamicEvent event) {
            @Nullable Object[] fields = new Object[event.format().size()];
            Arrays.setAll(fields, event::get);
            return replaceAll(fields, change) ? DynamicEvent.of(event.format(), fields) : value;
        } else if (value instanceof Record) {
            RecordParts parts = RECORDS.get(value.getClass());
            Object[] fields = parts.read(value);
            return replaceAll(fields, change) ? parts.build(fields) : value;
        } else if (value instanceof Object[] array) {
            Object[] copy = array.clone();
            return replaceAll(copy, change) ? copy : value;
        } else if (value instanceof List<?> list) {
            Object[] elements = list.toArray();
            return replaceAll(elements, change) ? new ArrayList<>(Arrays.asList(elements)) : value;
        } else if (value instanceof Set<?> set) {
            Object[] elements = set.toArray();
            return replaceAll(elements, change) ? new LinkedHashSet<>(Arrays.asList(elements)) : value;
        } else if (value instanceof Optional<?> optional) {
            Object[] content = optional.stream().toArray();
            return replaceAll(content, change) ? Optional.of(content[0]) : value;
        }
        return value instanceof Map<?, ?> map ? replaceIn(map, change) : value;
    }

    private static Object replaceIn(Map<?, ?> map, UnaryOperator<Block> change) {
        Object[] keys = map.keySet().toArray();
        Object[] values = map.values().toArray();
        boolean keysChanged = replaceAll(keys, change);
        if (!replaceAll(values, change) && !keysChanged) {
            return map;
        }
        Map<Object, Object> copy = new LinkedHashMap<>();
        for (int i = 0; i < keys.length; i++) {
            copy.put(keys[i], values[i]);
        }
        return copy;
    }

    private static boolean replaceAll(@Nullable Object[] values, UnaryOperator<Block> change) {
        boolean changed = false;
        for (int i = 0; i < values.length; i++) {
            Object old = values[i];
            if (old != null) {
                values[i] = replace(old, change);
                changed |= values[i] != old;
            }
        }
        return changed;
    }

    private static boolean mayHold(java.lang.reflect.Type type, Set<Class<?>> seen) {
        if (type instanceof ParameterizedType generic
                && List.of(List.class, Set.class, Map.class, Optional.class).contains(generic.getRawType())) {
            return Stream.of(generic.getActualTypeArguments()).anyMatch(argument -> mayHold(argument, seen));
        }
        if (!(type instanceof Class<?> plain)) {
            return true;
        } else if (plain.isArray()) {
            return mayHold(plain.getComponentType(), seen);
        } else if (plain.isRecord()) {
            return seen.add(plain)
                    && Stream.of(plain.getRecordComponents()).anyMatch(part -> mayHold(part.getGenericType(), seen));
        }
        return plain.isInterface()
                || Stream.of(
                                Block.class,
                                DynamicEvent.class,
                                Record.class,
                                List.class,
                                Set.class,
                                Map.class,
                                Optional.class)
                        .anyMatch(holder -> holder.isAssignableFrom(plain) || plain.isAssignableFrom(holder));
    }
}
