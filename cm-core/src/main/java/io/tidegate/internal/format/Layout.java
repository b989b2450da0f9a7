package io.tidegate.internal.format;

import io.tidegate.Format;
import io.tidegate.Format.Kind;
import java.nio.ByteBuffer;

/** The rules of the byte layout that hold across types, and how to pass over a value without building it. */
final class Layout {
    /** Stands for null in place of a length, a count or a block's index. */
    static final int NULL = -1;

    static final int MAX_DEPTH = 256;

    /** No buffer that holds an event is longer. */
    static final int MAX_INDEX = 1 << 30;

    private Layout() {}

    /** Whether a byte before the value tells if it is null. The other nullable kinds have a spare code for that. */
    static boolean hasPresenceByte(Format.Type type) {
        return switch (type.kind()) {
            case STRING, BLOCK, LIST, MAP, ANY -> false;
            default -> type.isNullable();
        };
    }

    /** Returns the writer of a kind that has no parts. */
    static ValueWriter writerOf(Kind kind) {
        return switch (kind) {
            case STRING -> TextCodec.CODEC;
            case BLOCK -> BlockIndex.CODEC;
            case ANY -> Any.CODEC;
            case BIG_INTEGER, BIG_DECIMAL -> BigNumber.of(kind);
            default -> Scalar.of(kind);
        };
    }

    /** Returns the reader of a kind that has no parts, which is its writer too. */
    static ValueReader readerOf(Kind kind) {
        return (ValueReader) writerOf(kind);
    }

    /** Never 0, so the bytes that remain bound every count. */
    static int minSize(Format.Type type) {
        if (!type.isNullable()) {
            return Scalar.of(type.kind()).size();
        }
        return hasPresenceByte(type) || type.kind() == Kind.ANY ? 1 : Integer.BYTES;
    }

    static void skip(Format.Type type, ByteSource source, ByteBuffer in) {
        if (!hasPresenceByte(type) || source.getBoolean(in)) {
            skipPresent(type, source, in);
        }
    }

    /** Passes over a value that has no presence byte before it. */
    static void skipPresent(Format.Type type, ByteSource source, ByteBuffer in) {
        if (!type.isRecursive()) {
            skipContent(type, source, in);
            return;
        }
        source.enterRecursive();
        try {
            skipContent(type, source, in);
        } finally {
            source.leaveRecursive();
        }
    }

    private static void skipContent(Format.Type type, ByteSource source, ByteBuffer in) {
        switch (type.kind()) {
            case STRING -> source.take(Math.max(0, source.getCount(in, 1)));
            case BLOCK -> source.skipBlock(source.getInt(in));
            case LIST -> skipList(type.element(), source, in);
            case MAP -> {
                for (int i = source.getCount(in, minSize(type.key()) + minSize(type.element())); i > 0; i--) {
                    skip(type.key(), source, in);
                    skip(type.element(), source, in);
                }
            }
            case RECORD -> {
                Format format = type.format();
                if (format.isSealed()) {
                    skipPresent(format.type(source.getVariant(in, format.size())), source, in);
                } else {
                    skipFields(format, 0, format.size(), source, in);
                }
            }
            case BIG_INTEGER, BIG_DECIMAL -> BigNumber.of(type.kind()).skip(source, in);
            case ANY -> Any.skip(source, in);
            default -> source.take(Scalar.of(type.kind()).size());
        }
    }

    static void skipFields(Format format, int from, int to, ByteSource source, ByteBuffer in) {
        for (int i = from; i < to; i++) {
            skip(format.type(i), source, in);
        }
    }

    private static void skipList(Format.Type element, ByteSource source, ByteBuffer in) {
        int count = Math.max(0, source.getCount(in, minSize(element)));
        if (!element.isNullable()) {
            source.take(count * minSize(element));
            return;
        }
        for (int i = 0; i < count; i++) {
            skip(element, source, in);
        }
    }
}
