package io.tidegate.internal.format;

import io.tidegate.Format.Kind;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The layout of each value of a fixed size. Such a value is never null: a presence byte, if any, comes before it. */
enum Scalar implements ValueWriter, ValueReader {
    BOOLEAN(boolean.class, 1) {
        @Override
        void put(ByteBuffer out, int at, Object value) {
            out.put(at, (byte) ((Boolean) value ? 1 : 0));
        }

        @Override
        Object get(ByteBuffer in, int at) {
            return ByteSource.toBoolean(in.get(at));
        }
    },
    BYTE(byte.class, 1) {
        @Override
        void put(ByteBuffer out, int at, Object value) {
            out.put(at, (Byte) value);
        }

        @Override
        Object get(ByteBuffer in, int at) {
            return in.get(at);
        }
    },
    SHORT(short.class, 2) {
        @Override
        void put(ByteBuffer out, int at, Object value) {
            out.putShort(at, (Short) value);
        }

        @Override
        Object get(ByteBuffer in, int at) {
            return in.getShort(at);
        }
    },
    CHAR(char.class, 2) {
        @Override
        void put(ByteBuffer out, int at, Object value) {
            out.putChar(at, (Character) value);
        }

        @Override
        Object get(ByteBuffer in, int at) {
            return in.getChar(at);
        }
    },
    INT(int.class, 4) {
        @Override
        void put(ByteBuffer out, int at, Object value) {
            out.putInt(at, (Integer) value);
        }

        @Override
        Object get(ByteBuffer in, int at) {
            return in.getInt(at);
        }
    },
    LONG(long.class, 8) {
        @Override
        void put(ByteBuffer out, int at, Object value) {
            out.putLong(at, (Long) value);
        }

        @Override
        Object get(ByteBuffer in, int at) {
            return in.getLong(at);
        }
    },
    FLOAT(float.class, 4) {
        @Override
        void put(ByteBuffer out, int at, Object value) {
            out.putFloat(at, (Float) value);
        }

        @Override
        Object get(ByteBuffer in, int at) {
            return in.getFloat(at);
        }
    },
    DOUBLE(double.class, 8) {
        @Override
        void put(ByteBuffer out, int at, Object value) {
            out.putDouble(at, (Double) value);
        }

        @Override
        Object get(ByteBuffer in, int at) {
            return in.getDouble(at);
        }
    },
    INSTANT(Instant.class, 12) {
        @Override
        void put(ByteBuffer out, int at, Object value) {
            var instant = (Instant) value;
            out.putLong(at, instant.getEpochSecond()).putInt(at + 8, instant.getNano());
        }

        @Override
        Object get(ByteBuffer in, int at) {
            long seconds = in.getLong(at);
            if (seconds < Instant.MIN.getEpochSecond() || seconds > Instant.MAX.getEpochSecond()) {
                throw new MalformedException("an instant of " + seconds + " seconds is out of range");
            }
            return Instant.ofEpochSecond(seconds, nanos(in, at + 8));
        }
    },
    DURATION(Duration.class, 12) {
        @Override
        void put(ByteBuffer out, int at, Object value) {
            var duration = (Duration) value;
            out.putLong(at, duration.toSeconds()).putInt(at + 8, duration.toNanosPart());
        }

        @Override
        Object get(ByteBuffer in, int at) {
            return Duration.ofSeconds(in.getLong(at), nanos(in, at + 8));
        }
    },
    UUID(UUID.class, 16) {
        @Override
        void put(ByteBuffer out, int at, Object value) {
            var id = (UUID) value;
            out.putLong(at, id.getMostSignificantBits()).putLong(at + 8, id.getLeastSignificantBits());
        }

        @Override
        Object get(ByteBuffer in, int at) {
            return new UUID(in.getLong(at), in.getLong(at + 8));
        }
    };

    private final Class<?> javaType;
    private final int size;

    Scalar(Class<?> javaType, int size) {
        this.javaType = javaType;
        this.size = size;
    }

    static Scalar of(Kind kind) {
        return switch (kind) {
            case BOOLEAN -> BOOLEAN;
            case BYTE -> BYTE;
            case SHORT -> SHORT;
            case CHAR -> CHAR;
            case INT -> INT;
            case LONG -> LONG;
            case FLOAT -> FLOAT;
            case DOUBLE -> DOUBLE;
            case INSTANT -> INSTANT;
            case DURATION -> DURATION;
            case UUID -> UUID;
            default -> throw new IllegalArgumentException(kind + " has no fixed size");
        };
    }

    /** The primitive class, where there is one. */
    Class<?> javaType() {
        return javaType;
    }

    int size() {
        return size;
    }

    abstract void put(ByteBuffer out, int at, Object value);

    abstract Object get(ByteBuffer in, int at);

    @Override
    public void write(ByteSink sink, ByteBuffer out, @Nullable Object value) {
        int at = sink.reserve(size);
        if (at >= 0) {
            put(out, at, Objects.requireNonNull(value));
        }
    }

    @Override
    public Object read(ByteSource source, ByteBuffer in) {
        return get(in, source.take(size));
    }

    private static int nanos(ByteBuffer in, int at) {
        int nanos = in.getInt(at);
        if (nanos < 0 || nanos > 999_999_999) {
            throw new MalformedException("a time has " + nanos + " nanoseconds within its second");
        }
        return nanos;
    }
}
