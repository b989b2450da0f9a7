package io.tidegate.evpath;

import io.tidegate.FormatException;
import io.tidegate.evpath.layout.JsonLayouts;
import io.tidegate.evpath.layout.Layout;
import io.tidegate.evpath.layout.RecordLayouts;

/**
 * The C struct that events are sent as. A C receiver drops, with no word to the sender, what differs from its own struct
 * in the struct's name, a field's name or a field's type. Immutable.
 */
public final class EvpathLayout {
    final Layout layout;

    private EvpathLayout(Layout layout) {
        this.layout = layout;
    }

    /**
     * Returns the struct with a record's fields, in order. An array {@code cells} follows its length, an {@code int
     * cells_count}, unless the record has a field of that name. A nested struct has its record's simple name.
     *
     * @param name the name under which the C program has registered the struct
     * @throws FormatException if a field is a map, a block or an array of arrays
     */
    public static EvpathLayout of(String name, Class<? extends Record> type) {
        return new EvpathLayout(RecordLayouts.of(type, name));
    }

    /**
     * Returns the struct that JSON describes, field by field as in C. Sizes and offsets may be left out.
     *
     * <pre>{@code
     * {"structs": [{"name": "step", "fields": [
     *     {"name": "count", "type": "integer", "size": 4, "offset": 0},
     *     {"name": "cells", "type": "double[count]"}]}]}
     * }</pre>
     *
     * @throws FormatException with the field and the cause, if it is malformed
     */
    public static EvpathLayout fromJson(String json) {
        return new EvpathLayout(JsonLayouts.read(json, Layout.Machine.USUAL));
    }

    /** {@return what {@link #fromJson} reads, with every size and offset} */
    @Override
    public String toString() {
        return JsonLayouts.write(layout);
    }
}
