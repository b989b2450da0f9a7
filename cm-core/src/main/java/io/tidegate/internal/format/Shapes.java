package io.tidegate.internal.format;

import io.tidegate.Format;
import io.tidegate.internal.base.Extent;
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
    private static final AtomicReferenceArray<@Nullable Shape> LIGHT_SHAPES = new AtomicReferenceArray<>(SLOTS);
    private static final AtomicReferenceArray<@Nullable Shape> HEAVY_SHAPES = new AtomicReferenceArray<>(16);

    private record Shape(int hash, Format.Type type) {}

    private Shapes() {}

    /** Returns the record type with the first {@code count} fields, or null if it has not been seen lately. */
    static Format.@Nullable Type find(String[] names, Format.Type[] types, int count) {
        int hash = hash(names, types, count);
        for (int probe = 0; probe < 2 * PROBES; probe++) {
            var table = probe < PROBES ? LIGHT_SHAPES : HEAVY_SHAPES;
            Shape known = table.get(slot(table, hash, probe % PROBES));
            if (known != null && known.hash == hash && hasFields(known.type.format(), names, types, count)) {
                return known.type;
            }
        }
        return null;
    }

    static Format.Type add(String[] names, Format.Type[] types, int count) {
        Format.Builder format = Format.builder();
        for (int i = 0; i < count; i++) {
            format.add(names[i], types[i]);
        }
        var shape = new Shape(hash(names, types, count), Format.Type.recordOf(format.build()));
        Extent extent = ApiAccess.extent(shape.type);
        var table = extent.types() * 8 + extent.nameChars() > HEAVY ? HEAVY_SHAPES : LIGHT_SHAPES;
        int probe = 0;
        while (probe < PROBES && table.get(slot(table, shape.hash, probe)) != null) {
            probe++;
        }
        // A random victim keeps two live shapes from evicting each other for ever.
        int chosen = probe < PROBES ? probe : ThreadLocalRandom.current().nextInt(PROBES);
        table.set(slot(table, shape.hash, chosen), shape);
        return shape.type;
    }

    /** Returns the extent that a format of these fields would have. */
    static Extent extent(String[] names, Format.Type[] types, int count) {
        Extent sum = Extent.EMPTY;
        for (int i = 0; i < count; i++) {
            sum = sum.plus(names[i], ApiAccess.extent(types[i]));
        }
        return sum;
    }

    private static int hash(String[] names, Format.Type[] types, int count) {
        int hash = 1;
        for (int i = 0; i < count; i++) {
            hash = (hash * 31 + names[i].hashCode()) * 31 + types[i].hashCode();
        }
        return hash;
    }

    private static boolean hasFields(Format format, String[] names, Format.Type[] types, int count) {
        boolean same = format.size() == count;
        for (int i = 0; same && i < count; i++) {
            same = format.name(i).equals(names[i]) && format.type(i).equals(types[i]);
        }
        return same;
    }

    private static int slot(AtomicReferenceArray<?> table, int hash, int probe) {
        return (((hash * 0x9E3779B9) >>> 16) + probe) & (table.length() - 1);
    }
}
