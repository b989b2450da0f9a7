package io.tidegate.internal.format;

import io.tidegate.Format.Kind;
import java.lang.invoke.MethodHandle;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads an {@code any} as a record's component. Whether that works is known only from each value's tag. */
final class AnyEvolution implements ValueReader {
    private final Target target;
    private final @Nullable ValueReader[] byTag = new ValueReader[Any.BIG_DECIMAL + 1];

    AnyEvolution(Target target) {
        this.target = target;
        for (int tag = Any.BOOLEAN; tag <= Any.STRING; tag++) {
            Kind kind = Any.typeOf(tag).kind();
            if (kind == target.type().kind() || Conversion.exists(kind, target)) {
                byTag[tag] = Evolution.reader(Any.typeOf(tag), target);
            }
        }
        Kind kind = target.type().kind();
        if (kind == Kind.LIST) {
            byTag[Any.LIST] = Evolution.reader(Any.typeOf(Any.LIST), target);
        } else if (kind == Kind.MAP && target.type().key().kind() == Kind.STRING) {
            byTag[Any.MAP] = Evolution.reader(Any.typeOf(Any.MAP), target);
        } else if (kind == Kind.RECORD) {
            byTag[Any.MAP] = target.known().of(target.type(), target.isVariant(), () -> record(target));
        }
    }

    private static ValueReader record(Target target) {
        ValueReader reader = target.javaType().isSealed() ? new Variants(target).mapReader() : new MapAsRecord(target);
        return new ReaderCompiler.Guarded(reader, target.raw(), target.path());
    }

    @Override
    public @Nullable Object read(ByteSource source, ByteBuffer in) {
        int tag = Any.getTag(source, in);
        ValueReader reader = byTag[tag];
        if (reader != null && tag >= Any.LIST) {
            source.descend();
            Object nested = reader.read(source, in);
            source.ascend();
            return nested;
        } else if (reader != null) {
            return reader.read(source, in);
        }
        Object value = Any.read(tag, source, in);
        if (value == null) {
            return null;
        } else if (tag >= Any.BIG_INTEGER && Conversion.exists(Kind.LONG, target)) {
            return Conversion.fromBig((Number) value, target);
        }
        throw target.unfit(value, "it is another kind of value");
    }

    /** Builds a record from a JSON object whose keys are known only as they are read. */
    private static final class MapAsRecord implements ValueReader {
        private static final int NOT_SENT = Integer.MAX_VALUE;

        private final Target target;
        private final Components components;
        private final ValueReader[] readers;
        private final MethodHandle constructor;

        MapAsRecord(Target target) {
            this.target = target;
            components = new Components(target);
            readers = new ValueReader[components.size()];
            Arrays.setAll(readers, i -> components.reader(i, Any.TYPE));
            constructor = Records.constructor(target.raw()).asSpreader(Object[].class, readers.length);
        }

        @Override
        public @Nullable Object read(ByteSource source, ByteBuffer in) {
            int count = source.getCount(in, Any.MIN_ENTRY_SIZE);
            if (count == Layout.NULL) {
                return null;
            }
            @Nullable Object[] values = new Object[readers.length];
            int[] ranks = new int[readers.length];
            Arrays.fill(ranks, NOT_SENT);
            List<String> sent = new ArrayList<>();
            boolean shared = count == 0 || (target.isVariant() && readers.length == 0);
            for (int i = 0; i < count; i++) {
                String name = Any.getKey(source, in);
                sent.add(name);
                int index = components.indexOf(name);
                if (index >= 0 && components.rank(index, name) <= ranks[index]) {
                    ranks[index] = components.rank(index, name);
                    values[index] = readers[index].read(source, in);
                    shared = true;
                } else {
                    Any.skip(source, in);
                }
            }
            if (!shared) {
                throw ReaderCompiler.nothingInCommon(sent, target.type().format(), target.path());
            }
            for (int i = 0; i < values.length; i++) {
                if (ranks[i] == NOT_SENT) {
                    values[i] = components.absent(i, sent);
                }
            }
            try {
                return (Object) constructor.invokeExact(values);
            } catch (Throwable e) {
                throw Records.unchecked(e);
            }
        }
    }
}
