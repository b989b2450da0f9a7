package io.tidegate.evpath.layout;

import io.tidegate.FormatException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One C struct. Its fields are in the order in which they were described. Immutable. */
public final class Struct {
    /**
     * One member.
     *
     * @param text its type as EVPath spells it
     * @param size that of one element of its base type
     */
    public record Field(String name, String text, int size, int offset, CType type) {}

    public final String name;
    public final int size;
    public final List<Field> fields;
    final int alignment;
    private final Map<String, Field> byName = new HashMap<>();

    Struct(String name, int size, int alignment, List<Field> fields) {
        this.name = name;
        this.size = size;
        this.alignment = alignment;
        this.fields = List.copyOf(fields);
        if (size < 1) {
            throw new FormatException("struct " + name + " has a size of " + size);
        }
        for (Field field : fields) {
            if (byName.put(field.name, field) != null) {
                throw new FormatException("struct " + name + " has two fields called " + field.name);
            }
        }
    }

    /** Returns a field that gives an array's length. */
    public Field count(String name) {
        Field field = byName.get(name);
        if (field == null || !(field.type instanceof CType.Scalar scalar) || scalar.meaning() == CType.Meaning.FLOAT) {
            throw new FormatException("its length '" + name + "' is not an integer field of the same struct");
        }
        return field;
    }

    /** Says where a fault lies. */
    public static FormatException in(String struct, String field, FormatException fault) {
        return new FormatException("field '" + struct + "." + field + "': " + fault.getMessage());
    }
}
