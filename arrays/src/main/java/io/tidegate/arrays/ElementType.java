package io.tidegate.arrays;

import io.tidegate.Block;
import java.lang.reflect.Array;
import java.util.stream.Stream;

/** The type of a variable's cells, and so of the Java arrays that hold them. */
public enum ElementType {
    /** {@code boolean[]}, as bytes of 0 and 1. */
    BOOLEAN(boolean.class, 1),
    /** {@code byte[]}. */
    BYTE(byte.class, 1),
    /** {@code short[]}. */
    SHORT(short.class, 2),
    /** {@code char[]}, as unsigned 16-bit numbers. */
    CHAR(char.class, 2),
    /** {@code int[]}. */
    INT(int.class, 4),
    /** {@code long[]}. */
    LONG(long.class, 8),
    /** {@code float[]}. */
    FLOAT(float.class, 4),
    /** {@code double[]}. */
    DOUBLE(double.class, 8);

    private final Class<?> primitive;
    private final int bytes;

    ElementType(Class<?> primitive, int bytes) {
        this.primitive = primitive;
        this.bytes = bytes;
    }

    /** {@return the size of one cell} */
    public int bytes() {
        return bytes;
    }

    /** {@return a new array of this type, such as a {@code double[]}} */
    public Object newArray(int length) {
        return Array.newInstance(primitive, length);
    }

    @Override
    public String toString() {
        return primitive.getName();
    }

    static ElementType of(Object cells) {
        return Stream.of(values())
                .filter(type -> type.primitive == cells.getClass().getComponentType())
                .findAny()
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
            case BYTE -> block.put(offset, (byte[]) cells);
            case SHORT -> block.put(offset, (short[]) cells);
            case INT -> block.put(offset, (int[]) cells);
            case LONG -> block.put(offset, (long[]) cells);
            case FLOAT -> block.put(offset, (float[]) cells);
            case DOUBLE -> block.put(offset, (double[]) cells);
        }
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
            case BYTE -> block.get(offset, (byte[]) cells, index, count);
            case SHORT -> block.get(offset, (short[]) cells, index, count);
            case INT -> block.get(offset, (int[]) cells, index, count);
            case LONG -> block.get(offset, (long[]) cells, index, count);
            case FLOAT -> block.get(offset, (float[]) cells, index, count);
            case DOUBLE -> block.get(offset, (double[]) cells, index, count);
        }
    }
}
