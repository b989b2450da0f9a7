package io.tidegate;

import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The formats of recent JSON objects, so that objects of one shape share an instance and compare by identity. Any
 * thread may use it: a lost race only costs a second, equal format.
 */
final class Shapes {
    private static final int SLOTS = 1024;
    private static final int PROBES = 4;

    // Formats above this weight share a few slots, which bounds the memory held.
    private static final int HEAVY = 1024;
    private static final AtomicReferenceArray<Format.@Nullable Type> LIGHT_SHAPES = new AtomicReferenceArray<>(SLOTS);
    private static final AtomicReferenceArray<Format.@Nullable Type> HEAVY_SHAPES = new AtomicReferenceArray<>(16);

    private Shapes() {}

    /** Returns the record type with the first {@code count} fields, or null if it has not been seen lately. */
    static Format.@Nullable Type find(String[] names, Format.Type[] types, int count) {
        int hash = Format.hash(names, types, count);
        Format.Type known = find(LIGHT_SHAPES, hash, names, types, count);
        return known != null ? known : find(HEAVY_SHAPES, hash, names, types, count);
    }

    private static Format.@Nullable Type find(
            AtomicReferenceArray<Format.@Nullable Type> table,
            int hash,
            String[] names,
            Format.Type[] types,
            int count) {
        for (int probe = 0; probe < PROBES; probe++) {
            Format.Type known = table.get(slot(table, hash, probe));
            if (known != null
                    && known.format().hashCode() == hash
                    && known.format().hasFields(names, types, count)) {
                return known;
            }
        }
        return null;
    }

    static Format.Type add(String[] names, Format.Type[] types, int count) {
        var format = new Format(Arrays.copyOf(names, count), Arrays.copyOf(types, count), false);
        Format.Type type = Format.Type.recordOf(format);
        Extent extent = format.extent();
        var table = extent.types() * 8 + extent.nameChars() > HEAVY ? HEAVY_SHAPES : LIGHT_SHAPES;
        int probe = 0;
        while (probe < PROBES && table.get(slot(table, format.hashCode(), probe)) != null) {
            probe++;
        }
        // A random victim keeps two live shapes from evicting each other for ever.
        int chosen = probe < PROBES ? probe : ThreadLocalRandom.current().nextInt(PROBES);
        table.set(slot(table, format.hashCode(), chosen), type);
        return type;
    }

    private static int slot(AtomicReferenceArray<?> table, int hash, int probe) {
        return (((hash * 0x9E3779B9) >>> 16) + probe) & (table.length() - 1);
    }
}
