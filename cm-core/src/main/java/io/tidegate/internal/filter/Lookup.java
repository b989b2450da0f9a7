package io.tidegate.internal.filter;

import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.format.ApiAccess;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds members of records, dynamic events, maps and attribute lists, for one place in a program. It remembers the last
 * field that it resolved, so it resolves once for a stream of one format, and holds no more for a stream of many. The
 * thread that runs the program owns it.
 */
final class Lookup {

    /** Maps that find keys by equals. Another may ignore case, which its decoded copy would not. */
    private static final Set<Class<?>> PLAIN_MAPS = Set.copyOf(List.of(
            HashMap.class,
            LinkedHashMap.class,
            ConcurrentHashMap.class,
            Map.of().getClass(),
            Map.of(0, 0).getClass()));

    private final boolean dynamic;
    private @Nullable Object lastShape;
    private @Nullable String lastName;
    private @Nullable Component component;
    private int index;

    Lookup(boolean dynamic) {
        this.dynamic = dynamic;
    }

    /** Returns how many fields a record has. */
    static int size(Object record) {
        if (record instanceof DynamicEvent event) {
            return event.format().size();
        }
        return (record instanceof Views.Typed typed ? typed.components() : Component.of(record.getClass())).size();
    }

    /** Reads a field of a record or a dynamic event, and returns whether there is one. */
    @SuppressWarnings("ReferenceEquality") // An equal name or format only resolves again.
    boolean field(Object holder, String name, Value into) {
        if (holder instanceof Views.Typed typed) {
            Component found = typed.components().get(name);
            if (found != null) {
                found.read(typed.value(), into);
            }
            return found != null;
        }
        Object shape = holder instanceof DynamicEvent event ? event.format() : holder.getClass();
        if (shape != lastShape || name != lastName) {
            index = shape instanceof Format format ? format.indexOf(name) : -1;
            component = shape instanceof Class<?> type ? Component.of(type).get(name) : null;
            lastShape = shape;
            lastName = name;
        }
        if (component != null) {
            component.read(holder, into);
            return true;
        } else if (index >= 0) {
            into.set(ApiAccess.values((DynamicEvent) holder)[index]);
        }
        return index >= 0;
    }

    /** Reads a member of a record or a map, and returns whether there is one. If not, {@code into} holds rubbish. */
    boolean member(Value container, Value key, Value into) {
        Object holder = container.object();
        boolean named = key.tag == Value.STRING;
        if (container.tag == Value.RECORD) {
            return named && field(holder, key.string(), into);
        } else if (holder instanceof AttrList attrs) {
            return named && into.set(attrs.value(key.string()).orElse(null)) != Value.NULL;
        }
        Map<?, ?> map = (Map<?, ?>) holder;
        boolean hashed = named && (dynamic || PLAIN_MAPS.contains(map.getClass()));
        if (hashed && into.set(map.get(key.string())) != Value.NULL) {
            return true;
        }
        // Get would not find enums, characters, numbers of another width, or times in another spelling.
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            if (hashed && entry.getKey() instanceof String && !Times.mayBeTime(key.string())) {
                return map.containsKey(key.string());
            }
            into.set(entry.getKey());
            if (ValueOrder.equality(into, key) == ValueOrder.SAME) {
                into.set(entry.getValue());
                return true;
            }
        }
        return false;
    }
}
