package io.tidegate.internal.format;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The layout of an array of primitives, which is that of any list, copied in bulk. */
record PrimitiveArray(Scalar element) implements ValueWriter, ValueReader {
    @Override
    public void write(ByteSink sink, ByteBuffer out, @Nullable Object array) {
        if (array == null) {
            sink.putInt(out, Layout.NULL);
            return;
        }
        int count = Array.getLength(array);
        sink.putInt(out, count);
        int at = sink.reserve((long) count * element.size());
        if (at < 0) {
            return;
        }
        if (array instanceof byte[] bytes) {
            out.put(at, bytes);
        } else if (array instanceof boolean[] flags) {
            for (int i = 0; i < count; i++) {
                out.put(at + i, (byte) (flags[i] ? 1 : 0));
            }
        } else {
            put(array, count, sink.scratch.stage(), out, at);
        }
    }

    private void put(Object array, int count, CodecScratch.Stage stage, ByteBuffer out, int at) {
        int size = element.size();
        int piece = CodecScratch.Stage.BYTES / size;
        for (int done = 0; done < count; done += piece) {
            int n = Math.min(piece, count - done);
            switch (element) {
                case SHORT -> stage.shorts.put(0, (short[]) array, done, n);
                case CHAR -> stage.chars.put(0, (char[]) array, done, n);
                case INT -> stage.ints.put(0, (int[]) array, done, n);
                case LONG -> stage.longs.put(0, (long[]) array, done, n);
                case FLOAT -> stage.floats.put(0, (float[]) array, done, n);
                default -> stage.doubles.put(0, (double[]) array, done, n);
            }
            out.put(at + done * size, stage.bytes, 0, n * size);
        }
    }

    @Override
    public @Nullable Object read(ByteSource source, ByteBuffer in) {
        int count = source.getCount(in, element.size());
        if (count == Layout.NULL) {
            return null;
        }
        int at = source.take(count * element.size());
        Object array = Array.newInstance(element.javaType(), count);
        if (array instanceof byte[] bytes) {
            in.get(at, bytes);
        } else if (array instanceof boolean[] flags) {
            for (int i = 0; i < count; i++) {
                flags[i] = ByteSource.toBoolean(in.get(at + i));
            }
        } else {
            get(array, count, source.scratch.stage(), in, at);
        }
        return array;
    }

    private void get(Object array, int count, CodecScratch.Stage stage, ByteBuffer in, int at) {
        int size = element.size();
        int piece = CodecScratch.Stage.BYTES / size;
        for (int done = 0; done < count; done += piece) {
            int n = Math.min(piece, count - done);
            stage.bytes.put(0, in, at + done * size, n * size);
            switch (element) {
                case SHORT -> stage.shorts.get(0, (short[]) array, done, n);
                case CHAR -> stage.chars.get(0, (char[]) array, done, n);
                case INT -> stage.ints.get(0, (int[]) array, done, n);
                case LONG -> stage.longs.get(0, (long[]) array, done, n);
                case FLOAT -> stage.floats.get(0, (float[]) array, done, n);
                default -> stage.doubles.get(0, (double[]) array, done, n);
            }
        }
    }
}
