package io.tidegate.internal.filter;

import io.tidegate.internal.reflect.JavaType;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Shows a record's values to an expression as a dynamic event of its format would hold them. */
final class Views {
    private Views() {}

    /** A value whose fields its class does not tell: one of a sealed interface, or of a generic record. */
    record Typed(Map<String, Component> components, Object value) {}

    /** Gives the value that an expression sees. Any thread may call it. */
    interface View {
        @Nullable
        Object of(Object value);
    }

    /** Returns null for a type whose values are seen as they are. */
    static @Nullable View of(JavaType type) {
        Class<?> raw = type.raw();
        if (type.converter() != null) {
            View sent = of(type.element());
            return value -> apply(sent, type.toSent(value));
        } else if (type.isSealed() || (raw.isRecord() && !type.parts().isEmpty())) {
            return new TypedView(type);
        } else if (raw == Map.class) {
            View keys = of(type.parts().get(0));
            View values = of(type.element());
            return keys == null && values == null ? null : map -> entries((Map<?, ?>) map, keys, values);
        } else if (type.parts().isEmpty()) {
            return null;
        }
        View elements = of(type.element());
        return elements == null && raw != Set.class ? null : list -> elements(list, elements);
    }

    static @Nullable Object apply(@Nullable View view, @Nullable Object value) {
        return view == null || value == null ? value : view.of(value);
    }

    private static Object elements(Object list, @Nullable View view) {
        Object[] given = list instanceof Collection<?> collection ? collection.toArray() : (Object[]) list;
        @Nullable Object[] seen = new Object[given.length];
        for (int i = 0; i < seen.length; i++) {
            seen[i] = apply(view, given[i]);
        }
        return seen;
    }

    private static Object entries(Map<?, ?> map, @Nullable View keys, @Nullable View values) {
        Map<@Nullable Object, @Nullable Object> seen = new LinkedHashMap<>();
        map.forEach((key, value) -> seen.put(apply(keys, key), apply(values, value)));
        return seen;
    }

    /** Finds the components at first use, as the type may contain itself. A race only finds them twice. */
    private static final class TypedView implements View {
        private final JavaType type;
        private volatile @Nullable Map<String, Component> components;

        TypedView(JavaType type) {
            this.type = type;
        }

        @Override
        public Object of(Object value) {
            Map<String, Component> known = components;
            if (known == null) {
                known = Component.of(type);
                components = known;
            }
            return new Typed(known, value);
        }
    }
}
