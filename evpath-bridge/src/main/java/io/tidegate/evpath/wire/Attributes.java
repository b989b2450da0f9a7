package io.tidegate.evpath.wire;

import io.tidegate.FormatException;
import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import java.io.ByteArrayOutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The bytes of an attribute list. What Tidegate's lists have no type for becomes a list of one: {@code {atom=NAME}}. */
public final class Attributes {
    /** The start of the names that the listener adds to an event. They are never sent. */
    public static final String OWN = "evpath.";

    private static final int LONG = 2;
    private static final int STRING = 3;
    private static final int OPAQUE = 4;
    private static final int ATOM = 5;
    private static final int DOUBLE = 8;
    private static final int GROUP_LIMIT = 255;
    private static final int LENGTH_LIMIT = Short.MAX_VALUE;
    private static final Key<byte[]> AS_OPAQUE = Key.of("opaque", HexFormat.of()::parseHex);
    private static final Key<Integer> AS_ATOM = Key.of("atom", Atoms::of);
    private static final Key<Double> AS_DOUBLE = Key.of("double", Double::valueOf);

    private Attributes() {}

    /** Reads the list at the buffer's start, and ignores what follows it. */
    public static AttrList read(ByteBuffer bytes, Atoms atoms) {
        ByteBuffer in = bytes.slice();
        try {
            int order = in.get();
            int integers = in.get() & 0xff;
            int others = in.get() & 0xff;
            in.get();
            if (order != 0 && order != 1) {
                throw new FormatException("an attribute list has the unknown byte order " + order);
            }
            in.order(order == 0 ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
            AttrList list = AttrList.empty();
            for (int i = 0; i < integers + others; i++) {
                String name = atoms.name(in.getInt());
                list = list.with(name, i < integers ? (Object) in.getInt() : value(in, atoms));
            }
            return list;
        } catch (BufferUnderflowException e) {
            throw new FormatException("an attribute list is cut short");
        }
    }

    private static Object value(ByteBuffer in, Atoms atoms) {
        int type = in.getInt();
        return switch (type) {
            case LONG -> in.getLong();
            case STRING -> {
                ByteBuffer text = ByteBuffer.wrap(counted(in));
                yield Strings.read(text, 0, Strings.length(text, 0, text.limit()));
            }
            case OPAQUE ->
                AttrList.empty().with(AS_OPAQUE.name(), HexFormat.of().formatHex(counted(in)));
            case ATOM -> AttrList.empty().with(AS_ATOM.name(), atoms.name(in.getInt()));
            case DOUBLE -> {
                double number = in.getDouble();
                yield Double.isFinite(number)
                        ? number
                        : AttrList.empty().with(AS_DOUBLE.name(), Double.toString(number));
            }
            default -> throw new FormatException("an attribute has the unknown type " + type);
        };
    }

    private static byte[] counted(ByteBuffer in) {
        byte[] bytes = new byte[Short.toUnsignedInt(in.getShort())];
        in.get(bytes).get(new byte[padding(bytes.length)]);
        return bytes;
    }

    private static int padding(int length) {
        return -(Short.BYTES + length) & 3;
    }

    /** Writes a list as C does: little-endian, and each group in the order of its atoms. */
    public static byte[] write(AttrList list) {
        Map<Integer, byte[]> integers = new TreeMap<>();
        Map<Integer, byte[]> others = new TreeMap<>();
        for (String name : list.names()) {
            Object value = list.value(name).orElseThrow();
            if (name.startsWith(OWN)) {
                continue;
            }
            if (value instanceof Boolean flag) {
                integers.put(Atoms.of(name), room(4).putInt(flag ? 1 : 0).array());
            } else if (value instanceof Long number && number == number.intValue()) {
                integers.put(Atoms.of(name), room(4).putInt(number.intValue()).array());
            } else {
                others.put(Atoms.of(name), other(name, value));
            }
        }
        if (Math.max(integers.size(), others.size()) > GROUP_LIMIT) {
            throw new AttrException("EVPath takes at most " + GROUP_LIMIT + " integer attributes, and as many others");
        }
        var out = new ByteArrayOutputStream();
        out.writeBytes(new byte[] {0, (byte) integers.size(), (byte) others.size(), 0});
        for (Map<Integer, byte[]> group : List.of(integers, others)) {
            group.forEach((atom, value) -> {
                out.writeBytes(room(4).putInt(atom).array());
                out.writeBytes(value);
            });
        }
        return out.toByteArray();
    }

    private static byte[] other(String name, Object value) {
        if (value instanceof Long number) {
            return room(12).putInt(LONG).putLong(number).array();
        } else if (value instanceof Double number) {
            return room(12).putInt(DOUBLE).putDouble(number).array();
        } else if (value instanceof String text) {
            byte[] bytes = Strings.bytes(text);
            return withLength(name, STRING, Arrays.copyOf(bytes, bytes.length + 1));
        } else if (value instanceof AttrList typed && typed.names().size() == 1) {
            if (typed.has(AS_OPAQUE)) {
                return withLength(name, OPAQUE, typed.get(AS_OPAQUE));
            } else if (typed.has(AS_ATOM)) {
                return room(8).putInt(ATOM).putInt(typed.get(AS_ATOM)).array();
            } else if (typed.has(AS_DOUBLE)) {
                return other(name, typed.get(AS_DOUBLE));
            }
        }
        throw new AttrException("attribute '" + name + "' is a list, which EVPath has no type for; send it as text");
    }

    private static byte[] withLength(String name, int type, byte[] bytes) {
        if (bytes.length > LENGTH_LIMIT) {
            throw new AttrException("attribute '" + name + "' is over EVPath's limit of " + LENGTH_LIMIT + " bytes");
        }
        return room(6 + bytes.length + padding(bytes.length))
                .putInt(type)
                .putShort((short) bytes.length)
                .put(bytes)
                .array();
    }

    private static ByteBuffer room(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
