package io.tidegate.evpath.layout;

import io.tidegate.FormatException;
import io.tidegate.evpath.wire.Frames;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Collects structs, and places their fields as a C compiler does wherever it is not told. For one thread. */
final class Draft {
    /** In place of an offset. A size that is not given is 0. */
    static final int NEXT = -1;

    record Member(String name, String text, int size, int offset) {}

    private record Sketch(int size, List<Member> members) {}

    private final Layout.Machine machine;
    private final Map<String, Sketch> sketches = new LinkedHashMap<>();
    private final Map<String, Struct> placed = new HashMap<>();
    private final Set<String> begun = new HashSet<>();

    Draft(Layout.Machine machine) {
        this.machine = machine;
    }

    /** Adds a struct, of which the first is the top one. Its members may be added to the list until {@link #finish}. */
    void add(String name, int size, List<Member> members) {
        if (sketches.put(name, new Sketch(size, members)) != null) {
            throw new FormatException("there are two structs called " + name);
        } else if (!TypeText.parse(name, 0).equals(new CType.Named(name))) {
            throw new FormatException("a struct cannot be called '" + name + "'");
        } else if (sketches.size() > Layout.STRUCTS_LIMIT) {
            throw new FormatException("EVPath takes at most " + Layout.STRUCTS_LIMIT + " structs in a format");
        }
    }

    Layout finish() {
        List<Struct> structs = sketches.keySet().stream().map(this::place).toList();
        // Only now is the size known of a struct that a pointer leads back to.
        var layout = new Layout(machine, structs.stream().map(this::withSizes).toList());
        Description.read(Description.write(layout)); // refuses a name that cannot travel
        return layout;
    }

    private Struct place(String name) {
        Struct known = placed.get(name);
        Sketch sketch = sketches.get(name);
        if (known != null) {
            return known;
        } else if (sketch == null) {
            throw Layout.unknown(name);
        } else if (!begun.add(name)) {
            throw new FormatException("struct " + name + " contains itself; use a pointer, as in *" + name);
        }
        List<Struct.Field> fields = new ArrayList<>();
        long end = 0;
        int alignment = 1;
        for (Member member : sketch.members) {
            try {
                CType type = TypeText.parse(member.text, member.size);
                int own = alignmentOf(type);
                long offset = member.offset == NEXT ? end + own - 1 & -own : member.offset;
                if (offset < end) {
                    throw new FormatException("its offset is " + offset + ", but the field before it ends at " + end);
                }
                end = offset + sizeOf(type);
                if (end > Frames.LIMIT) {
                    throw new FormatException("it ends beyond 1 GiB");
                }
                alignment = Math.max(alignment, own);
                fields.add(new Struct.Field(member.name, member.text, member.size, (int) offset, type));
            } catch (FormatException e) {
                throw Struct.in(name, member.name, e);
            }
        }
        var struct = new Struct(
                name, sketch.size > 0 ? sketch.size : (int) end + alignment - 1 & -alignment, alignment, fields);
        placed.put(name, struct);
        return struct;
    }

    private Struct withSizes(Struct struct) {
        List<Struct.Field> fields = new ArrayList<>();
        for (Struct.Field field : struct.fields) {
            try {
                int size = (int) sizeOf(Layout.base(field.type()));
                if (field.size() != 0 && field.size() != size) {
                    throw new FormatException(
                            "its size is given as " + field.size() + ", but one element has " + size + " bytes");
                }
                fields.add(new Struct.Field(field.name(), field.text(), size, field.offset(), field.type()));
            } catch (FormatException e) {
                throw Struct.in(struct.name, field.name(), e);
            }
        }
        return new Struct(struct.name, struct.size, struct.alignment, fields);
    }

    private long sizeOf(CType type) {
        return Layout.sizeOf(type, machine, this::place);
    }

    private int alignmentOf(CType type) {
        if (type instanceof CType.Elements array && !array.isDynamic()) {
            return alignmentOf(array.element());
        }
        return type instanceof CType.Named named ? place(named.name()).alignment : (int) sizeOf(type);
    }
}
