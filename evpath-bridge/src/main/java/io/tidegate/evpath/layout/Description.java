package io.tidegate.evpath.layout;

import io.tidegate.FormatException;
import io.tidegate.evpath.wire.Strings;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A layout as it travels: a header, and a block for each struct. */
public final class Description {
    private static final int HEADER = 8;
    private static final int BLOCK = 28;
    private static final int FIELD = 16;
    private static final int NO_OPTIONS = 12;
    private static final int NAME_LIMIT = 512;
    private static final byte VERSION = 2;

    private Description() {}

    public static Layout read(byte[] bytes) {
        if (bytes.length < HEADER || (bytes[4] & 0xff) >= Layout.STRUCTS_LIMIT) {
            throw malformed("its header is cut short, or claims too many structs");
        }
        List<Struct> structs = new ArrayList<>();
        Set<Layout.Machine> machines = new HashSet<>();
        ByteBuffer rest = ByteBuffer.wrap(bytes).position(HEADER);
        for (int i = 0; i <= bytes[4]; i++) {
            ByteBuffer block = rest.slice();
            int length = block.limit() < BLOCK ? 0 : block.getChar(24) << 16 | block.getChar(0);
            if (length < BLOCK || length > block.limit()) {
                throw malformed("a struct is cut short");
            }
            rest.position(rest.position() + length);
            machines.add(machine(
                    block.limit(length).order(block.get(3) == 0 ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN)));
            structs.add(struct(block));
        }
        if (machines.size() > 1) {
            throw malformed("its structs differ in byte order, pointer size or version");
        }
        return new Layout(machines.iterator().next(), structs);
    }

    private static Layout.Machine machine(ByteBuffer block) {
        int version = block.get(2);
        int pointerSize = block.get(16);
        int floats = block.getChar(18);
        if (version < 1 || version > VERSION || (pointerSize != 4 && pointerSize != 8) || floats > 2) {
            throw malformed("it has version " + version + ", pointers of " + pointerSize + " bytes and floats of kind "
                    + floats);
        }
        ByteOrder floatOrder =
                floats == 0 ? block.order() : floats == 1 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
        return new Layout.Machine(block.order(), floatOrder, pointerSize, version < VERSION);
    }

    private static Struct struct(ByteBuffer block) {
        String name = string(block, 4);
        int first = block.get(17) & 0xff;
        long count = Integer.toUnsignedLong(block.getInt(8));
        if (first + count * FIELD > block.limit()) {
            throw malformed("struct " + name + " claims " + count + " fields");
        }
        List<Struct.Field> fields = new ArrayList<>();
        long characters = 0;
        for (int at = first; fields.size() < count; at += FIELD) {
            String field = string(block, at);
            String text = string(block, at + 4);
            int size = block.getInt(at + 8);
            characters += field.length() + text.length();
            if (characters > block.limit()) {
                throw malformed("the fields of struct " + name + " share their names");
            }
            try {
                fields.add(new Struct.Field(
                        field, text, size, block.getInt(at + 12), TypeText.parse(text, size == 0 ? -1 : size)));
            } catch (FormatException e) {
                throw Struct.in(name, field, e);
            }
        }
        return new Struct(name, block.getInt(12), block.get(23), fields);
    }

    private static String string(ByteBuffer block, int slot) {
        int at = block.getInt(slot);
        int end = at < 0 || at >= block.limit() ? at : Math.min(block.limit(), at + NAME_LIMIT + 1);
        int length = Strings.length(block, at, end);
        if (at + length == end) {
            throw malformed("a name lies outside it, or has over " + NAME_LIMIT + " bytes");
        }
        return Strings.read(block, at, length);
    }

    private static FormatException malformed(String why) {
        return new FormatException("the description of its format is malformed: " + why);
    }

    /** Writes the bytes that C would, so that the two agree on the format's ID. */
    public static byte[] write(Layout layout) {
        List<Struct> structs = layout.inOrder();
        var blocks = new ByteArrayOutputStream();
        structs.forEach(struct -> blocks.writeBytes(block(struct, layout.machine)));
        int length = HEADER + blocks.size();
        return ByteBuffer.allocate(length)
                .putShort((short) length)
                .put(flag(layout.machine.order()))
                .put(VERSION)
                .put((byte) (structs.size() - 1))
                .put((byte) 0)
                .putShort((short) (length >>> 16))
                .put(blocks.toByteArray())
                .array();
    }

    private static byte[] block(Struct struct, Layout.Machine machine) {
        int first = BLOCK + FIELD * struct.fields.size();
        var strings = new ByteArrayOutputStream();
        ByteBuffer table = ByteBuffer.allocate(first).order(machine.order());
        table.putInt(4, first + append(strings, struct.name)).position(BLOCK);
        for (Struct.Field field : struct.fields) {
            table.putInt(first + append(strings, field.name()))
                    .putInt(first + append(strings, field.text()))
                    .putInt(field.size())
                    .putInt(field.offset());
        }
        int options = first + strings.size() + 3 & -4;
        int length = options + NO_OPTIONS;
        table.put(2, machine.old() ? 1 : VERSION)
                .put(3, flag(machine.order()))
                .putInt(8, struct.fields.size())
                .putInt(12, struct.size)
                .put(16, (byte) machine.pointerSize())
                .put(17, (byte) BLOCK)
                .putShort(18, (short) (2 - flag(machine.floatOrder())))
                .putShort(20, (short) options)
                .put(23, (byte) struct.alignment)
                .putShort(26, (short) (options >>> 16));
        return ByteBuffer.allocate(length)
                .put(table.array())
                .put(strings.toByteArray())
                .putShort(0, (short) length)
                .putShort(24, (short) (length >>> 16))
                .array();
    }

    private static int append(ByteArrayOutputStream strings, String text) {
        int at = strings.size();
        strings.writeBytes(Strings.bytes(text));
        strings.write(0);
        return at;
    }

    private static byte flag(ByteOrder order) {
        return (byte) (order.equals(ByteOrder.BIG_ENDIAN) ? 1 : 0);
    }
}
