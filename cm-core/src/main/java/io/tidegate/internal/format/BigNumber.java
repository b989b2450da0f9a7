package io.tidegate.internal.format;

import io.tidegate.Format.Kind;
import io.tidegate.FormatException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The layout of a big number: a length, two's complement with the most significant byte first, and any scale. */
enum BigNumber implements ValueWriter, ValueReader {
    INTEGER,
    DECIMAL;

    /** Printing a number takes more than linear time, so its length is bounded. */
    static final int MAX_BYTES = 8192;

    private static final PrimitiveArray BYTES = new PrimitiveArray(Scalar.BYTE);

    static BigNumber of(Kind kind) {
        return kind == Kind.BIG_INTEGER ? INTEGER : DECIMAL;
    }

    @Override
    public void write(ByteSink sink, ByteBuffer out, @Nullable Object value) {
        Object number = Objects.requireNonNull(value);
        byte[] digits =
                (number instanceof BigDecimal decimal ? decimal.unscaledValue() : (BigInteger) number).toByteArray();
        if (digits.length > MAX_BYTES) {
            throw new FormatException("a number has " + digits.length + " bytes, and may have " + MAX_BYTES
                    + "; round it, or send it as a byte[]");
        }
        BYTES.write(sink, out, digits);
        if (this == DECIMAL) {
            sink.putInt(out, ((BigDecimal) number).scale());
        }
    }

    @Override
    public Object read(ByteSource source, ByteBuffer in) {
        int length = length(source, in);
        var digits = new BigInteger(TextCodec.copy(source, in, length), 0, length);
        return this == DECIMAL ? new BigDecimal(digits, source.getInt(in)) : digits;
    }

    void skip(ByteSource source, ByteBuffer in) {
        source.take(length(source, in) + (this == DECIMAL ? Integer.BYTES : 0));
    }

    private static int length(ByteSource source, ByteBuffer in) {
        int length = source.getCount(in, 1);
        if (length < 1 || length > MAX_BYTES) {
            throw new MalformedException("a number has " + length + " bytes, and may have 1 to " + MAX_BYTES);
        }
        return length;
    }
}
