package io.tidegate.evpath.layout;

import io.tidegate.FormatException;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/** A top struct and those that it uses, on one kind of machine. Once made, every field lies inside its struct. Immutable. */
public final class Layout {
    static final int STRUCTS_LIMIT = 100;

    /**
     * What a sender's machine and library decide.
     *
     * @param old whether records have the short header of descriptions before version 2
     */
    public record Machine(ByteOrder order, ByteOrder floatOrder, int pointerSize, boolean old) {
        /** What is sent: little-endian, with 64-bit pointers. */
        public static final Machine USUAL = new Machine(ByteOrder.LITTLE_ENDIAN, ByteOrder.LITTLE_ENDIAN, 8, false);
    }

    public final Machine machine;
    public final Struct top;

    /** Whether a pointer lies anywhere in it, so that its records have a tail. */
    public final boolean variable;

    private final Map<String, Struct> structs = new LinkedHashMap<>();

    Layout(Machine machine, List<Struct> all) {
        this.machine = machine;
        this.top = all.get(0);
        for (Struct struct : all) {
            if (structs.put(struct.name, struct) != null) {
                throw new FormatException("there are two structs called " + struct.name);
            }
        }
        Map<String, Boolean> checked = new HashMap<>();
        all.forEach(struct -> check(struct, new HashSet<>(), checked));
        variable = check(top, new HashSet<>(), checked);
    }

    public Struct struct(String name) {
        Struct struct = structs.get(name);
        if (struct == null) {
            throw unknown(name);
        }
        return struct;
    }

    static FormatException unknown(String name) {
        return new FormatException(
                "'" + name
                        + "' is neither a described struct nor one of integer, unsigned integer, float, double, char, boolean, enumeration and string");
    }

    /** Returns the bytes that a value takes in place, or anything over 2 GiB if they are more. */
    public long sizeOf(CType type) {
        return sizeOf(type, machine, this::struct);
    }

    static long sizeOf(CType type, Machine machine, Function<String, Struct> structs) {
        if (type instanceof CType.Scalar scalar) {
            return scalar.size();
        } else if (type instanceof CType.Named named) {
            return structs.apply(named.name()).size;
        } else if (type instanceof CType.Elements array && !array.isDynamic()) {
            return Math.min(array.fixed() * sizeOf(array.element(), machine, structs), 1L << 31);
        }
        return machine.pointerSize;
    }

    /** Returns the bytes before a record's body. */
    public int recordHeader() {
        return variable && !machine.old ? 24 : 16;
    }

    /** Returns the structs in C's order, on which the format's ID depends. */
    List<Struct> inOrder() {
        Deque<Struct> order = new ArrayDeque<>();
        visit(top, new HashSet<>(Set.of(top.name)), order);
        return List.copyOf(order);
    }

    private void visit(Struct struct, Set<String> seen, Deque<Struct> order) {
        Set<String> used = new TreeSet<>();
        for (Struct.Field field : struct.fields) {
            if (base(field.type()) instanceof CType.Named named) {
                used.add(named.name());
            }
        }
        for (String name : used) {
            if (seen.add(name)) {
                visit(struct(name), seen, order);
            }
        }
        order.addFirst(struct);
    }

    static CType base(CType type) {
        return type instanceof CType.Pointer pointer
                ? base(pointer.target())
                : type instanceof CType.Elements array ? base(array.element()) : type;
    }

    /** Returns whether it holds a pointer. */
    private boolean check(Struct struct, Set<String> enclosing, Map<String, Boolean> checked) {
        Boolean known = checked.get(struct.name);
        if (known != null) {
            return known;
        } else if (!enclosing.add(struct.name)) {
            throw new FormatException("struct " + struct.name + " contains itself");
        }
        boolean pointers = false;
        for (Struct.Field field : struct.fields) {
            CType inPlace = field.type();
            try {
                checkNames(struct, inPlace);
                if (field.offset() < 0 || field.offset() + sizeOf(inPlace) > struct.size) {
                    throw new FormatException("it lies outside the struct's " + struct.size + " bytes");
                }
            } catch (FormatException e) {
                throw Struct.in(struct.name, field.name(), e);
            }
            while (inPlace instanceof CType.Elements array && !array.isDynamic()) {
                inPlace = array.element();
            }
            pointers |= inPlace instanceof CType.Named named
                    ? check(struct(named.name()), enclosing, checked)
                    : !(inPlace instanceof CType.Scalar);
        }
        checked.put(struct.name, pointers);
        return pointers;
    }

    private void checkNames(Struct struct, CType type) {
        if (type instanceof CType.Pointer pointer) {
            checkNames(struct, pointer.target());
        } else if (type instanceof CType.Elements array) {
            array.counts().forEach(struct::count);
            checkNames(struct, array.element());
        } else if (type instanceof CType.Named named) {
            struct(named.name());
        }
    }
}
