package io.tidegate.arrays;

import io.tidegate.Block;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.stream.Stream;

/** The type of a variable's cells, and so of the Java arrays that hold them. */
public enum ElementType {
    /** {@code boolean[]}, as bytes of 0 and 1. */
    BOOLEAN(boolean.class, 'b', 1),
    /** {@code byte[]}. */
    BYTE(byte.class, 'i', 1),
    /** {@code short[]}. */
    SHORT(short.class, 'i', 2),
    /** {@code char[]}, as unsigned 16-bit numbers. */
    CHAR(char.class, 'u', 2),
    /** {@code int[]}. */
    INT(int.class, 'i', 4),
    /** {@code long[]}. */
    LONG(long.class, 'i', 8),
    /** {@code float[]}. */
    FLOAT(float.class, 'f', 4),
    /** {@code double[]}. */
    DOUBLE(double.class, 'f', 8),
    /** {@code byte[]}, whose bits are those of unsigned numbers. */
    UNSIGNED_BYTE(byte.class, 'u', 1),
    /** {@code int[]}, whose bits are those of unsigned numbers. */
    UNSIGNED_INT(int.class, 'u', 4),
    /** {@code long[]}, whose bits are those of unsigned numbers. */
    UNSIGNED_LONG(long.class, 'u', 8);

    /** numpy's letter: b for boolean, i for signed, u for unsigned, and f for floating. */
    final char kind;

    private final Class<?> primitive;
    private final int bytes;

    ElementType(Class<?> primitive, char kind, int bytes) {
        this.kind = kind;
        this.primitive = primitive;
        this.bytes = bytes;
    }

    /** {@return the size of one cell} */
    public int bytes() {
        return bytes;
    }

    /** {@return a new array of this type, such as a {@code double[]}} */
    Object newArray(int length) {
        return Array.newInstance(primitive, length);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    /** Returns the name of the Java type that holds a cell. */
    String holder() {
        return primitive.getName();
    }

    /** Returns the signed type that an array holds, or char. */
    static ElementType of(Object cells) {
        return Stream.of(values())
                .filter(type -> type.primitive == cells.getClass().getComponentType())
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("cells go in a flat array of a primitive type, such as"
                        + " double[], and not in a " + cells.getClass().getSimpleName()));
    }

    /** Copies a whole array into a block. */
    void put(Object cells, Block block, long offset) {
        switch (this) {
            case BOOLEAN -> {
                boolean[] flags = (boolean[]) cells;
                byte[] numbers = new byte[flags.length];
                for (int i = 0; i < flags.length; i++) {
                    numbers[i] = (byte) (flags[i] ? 1 : 0);
                }
                block.put(offset, numbers);
            }
            case CHAR -> {
                char[] chars = (char[]) cells;
                short[] numbers = new short[chars.length];
                for (int i = 0; i < chars.length; i++) {
                    numbers[i] = (short) chars[i];
                }
                block.put(offset, numbers);
            }
            case BYTE, UNSIGNED_BYTE -> block.put(offset, (byte[]) cells);
            case SHORT -> block.put(offset, (short[]) cells);
            case INT, UNSIGNED_INT -> block.put(offset, (int[]) cells);
            case LONG, UNSIGNED_LONG -> block.put(offset, (long[]) cells);
            case FLOAT -> block.put(offset, (float[]) cells);
            case DOUBLE -> block.put(offset, (double[]) cells);
        }
    }

    /** Copies a whole array into a buffer, from its position and in its byte order. */
    void encode(Object cells, ByteBuffer target) {
        switch (this) {
            case BOOLEAN -> {
                boolean[] flags = (boolean[]) cells;
                for (int i = 0; i < flags.length; i++) {
                    target.put(target.position() + i, (byte) (flags[i] ? 1 : 0));
                }
            }
            case BYTE, UNSIGNED_BYTE -> target.put(target.position(), (byte[]) cells);
            case SHORT -> target.asShortBuffer().put((short[]) cells);
            case CHAR -> target.asCharBuffer().put((char[]) cells);
            case INT, UNSIGNED_INT -> target.asIntBuffer().put((int[]) cells);
            case LONG, UNSIGNED_LONG -> target.asLongBuffer().put((long[]) cells);
            case FLOAT -> target.asFloatBuffer().put((float[]) cells);
            case DOUBLE -> target.asDoubleBuffer().put((double[]) cells);
        }
    }

    /** Returns the cells that remain in a buffer, read in its byte order. */
    Object decode(ByteBuffer source) {
        Object cells = newArray(source.remaining() / bytes);
        switch (this) {
            case BOOLEAN -> {
                for (int i = 0; i < source.remaining(); i++) {
                    ((boolean[]) cells)[i] = source.get(source.position() + i) != 0;
                }
            }
            case BYTE, UNSIGNED_BYTE -> source.get(source.position(), (byte[]) cells);
            case SHORT -> source.asShortBuffer().get((short[]) cells);
            case CHAR -> source.asCharBuffer().get((char[]) cells);
            case INT, UNSIGNED_INT -> source.asIntBuffer().get((int[]) cells);
            case LONG, UNSIGNED_LONG -> source.asLongBuffer().get((long[]) cells);
            case FLOAT -> source.asFloatBuffer().get((float[]) cells);
            case DOUBLE -> source.asDoubleBuffer().get((double[]) cells);
        }
        return cells;
    }

    /** Copies cells from a block into an array. */
    void get(Block block, long offset, Object cells, int index, int count) {
        switch (this) {
            case BOOLEAN -> {
                byte[] numbers = new byte[count];
                block.get(offset, numbers);
                for (int i = 0; i < count; i++) {
                    ((boolean[]) cells)[index + i] = numbers[i] != 0;
                }
            }
            case CHAR -> {
                short[] numbers = new short[count];
                block.get(offset, numbers);
                for (int i = 0; i < count; i++) {
                    ((char[]) cells)[index + i] = (char) numbers[i];
                }
            }
            case BYTE, UNSIGNED_BYTE -> block.get(offset, (byte[]) cells, index, count);
            case SHORT -> block.get(offset, (short[]) cells, index, count);
            case INT, UNSIGNED_INT -> block.get(offset, (int[]) cells, index, count);
            case LONG, UNSIGNED_LONG -> block.get(offset, (long[]) cells, index, count);
            case FLOAT -> block.get(offset, (float[]) cells, index, count);
            case DOUBLE -> block.get(offset, (double[]) cells, index, count);
        }
    }
}
