package io.tidegate.cli.stones;

import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.FormatException;
import io.tidegate.stone.Operator;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes events of some fields of others, under new names. Its stone calls it from one thread at a time. */
final class FieldSelection implements Operator<DynamicEvent, DynamicEvent> {
    private static final int REMEMBERED_FORMATS = 1024;

    private final Map<String, String> sources;
    private final Map<Format, Layout> layouts = new HashMap<>();

    /** The format of the result, and for each of its fields the names that lead to the value. */
    private record Layout(Format format, List<List<String>> paths) {}

    /** Takes the source of each field, by its new name. A dot in a source leads into a nested record. */
    FieldSelection(Map<String, String> sources) {
        this.sources = sources;
    }

    @Override
    public DynamicEvent apply(DynamicEvent event) {
        if (layouts.size() == REMEMBERED_FORMATS) {
            layouts.clear();
        }
        Layout layout = layouts.computeIfAbsent(event.format(), this::layoutOf);
        @Nullable Object[] values = new Object[layout.paths().size()];
        for (int i = 0; i < values.length; i++) {
            Object value = event;
            for (String step : layout.paths().get(i)) {
                if (value instanceof DynamicEvent record) {
                    value = record.get(step);
                } else if (value instanceof Map<?, ?> map && map.containsKey(step)) {
                    value = map.get(step);
                } else if (value != null) {
                    throw new FormatException("there is no field '"
                            + String.join(".", layout.paths().get(i)) + "' to select in this event");
                }
            }
            values[i] = value;
        }
        return DynamicEvent.of(layout.format(), values);
    }

    private Layout layoutOf(Format format) {
        Format.Builder result = Format.builder();
        List<List<String>> paths = new ArrayList<>();
        sources.forEach((name, source) -> {
            List<String> path = new ArrayList<>();
            result.add(name, find(format, source, path));
            paths.add(path);
        });
        return new Layout(result.build(), paths);
    }

    private static Format.Type find(Format format, String source, List<String> path) {
        int index = format.indexOf(source);
        if (index >= 0) {
            path.add(source);
            return format.type(index);
        }
        int dot = source.indexOf('.');
        int outer = dot < 0 ? -1 : format.indexOf(source.substring(0, dot));
        if (outer >= 0 && format.type(outer).kind() == Format.Kind.ANY) {
            path.addAll(List.of(source.split("\\.", -1)));
            return format.type(outer);
        } else if (outer < 0 || format.type(outer).kind() != Format.Kind.RECORD) {
            throw new FormatException("there is no field '" + source + "' to select in " + format);
        }
        path.add(format.name(outer));
        // The record around it may be null.
        return find(format.type(outer).format(), source.substring(dot + 1), path)
                .orNull();
    }
}
