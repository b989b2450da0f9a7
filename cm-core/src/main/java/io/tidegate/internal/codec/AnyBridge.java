package io.tidegate.internal.codec;

import io.tidegate.Format;
import io.tidegate.Format.Kind;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.RecordComponent;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads an {@code any} as a record's component. Whether that works is known only from each value's tag. */
final class AnyBridge implements ValueReader {
    private final Target target;
    private final @Nullable ValueReader[] byTag = new ValueReader[Any.BIG_DECIMAL + 1];

    AnyBridge(Target target) {
        this.target = target;
        for (int tag = Any.BOOLEAN; tag <= Any.STRING; tag++) {
            Kind kind = Any.typeOf(tag).kind();
            if (kind == target.type().kind() || Conversion.exists(kind, target)) {
                byTag[tag] = Bridge.reader(Any.typeOf(tag), target);
            }
        }
        Kind kind = target.type().kind();
        if (kind == Kind.LIST) {
            byTag[Any.LIST] = Bridge.reader(Any.typeOf(Any.LIST), target);
        } else if (kind == Kind.MAP && target.type().key().kind() == Kind.STRING) {
            byTag[Any.MAP] = Bridge.reader(Any.typeOf(Any.MAP), target);
        } else if (kind == Kind.RECORD) {
            byTag[Any.MAP] = new ReaderCompiler.Guarded(new MapAsRecord(target), target.raw(), target.path());
        }
    }

    @Override
    public @Nullable Object read(Source source, ByteBuffer in) {
        int tag = Any.getTag(source, in);
        ValueReader reader = byTag[tag];
        if (reader != null) {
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
        private final Format format;
        private final String path;
        private final ValueReader[] readers;
        private final @Nullable Object[] zeros;
        private final MethodHandle constructor;

        MapAsRecord(Target target) {
            format = target.type().format();
            path = target.path();
            RecordComponent[] components = target.raw().getRecordComponents();
            readers = new ValueReader[components.length];
            zeros = new Object[components.length];
            for (int i = 0; i < components.length; i++) {
                var field = new Target(format.type(i), components[i].getGenericType(), path + "." + format.name(i));
                readers[i] = Bridge.reader(Any.TYPE, field);
                zeros[i] = Records.zero(field.raw());
            }
            constructor = Records.constructor(target.raw()).asSpreader(Object[].class, components.length);
        }

        @Override
        public @Nullable Object read(Source source, ByteBuffer in) {
            int count = source.getCount(in, Any.MIN_ENTRY_SIZE);
            if (count == Layout.NULL) {
                return null;
            }
            @Nullable Object[] values = zeros.clone();
            List<String> unknown = new ArrayList<>();
            for (int i = 0; i < count; i++) {
                String name = Any.getKey(source, in);
                int index = format.indexOf(name);
                if (index >= 0) {
                    values[index] = readers[index].read(source, in);
                } else {
                    unknown.add(name);
                    Any.skip(source, in);
                }
            }
            if (count > 0 && unknown.size() == count) {
                throw ReaderCompiler.nothingInCommon(unknown, format, path);
            }
            try {
                return (Object) constructor.invokeExact(values);
            } catch (Throwable e) {
                throw Records.unchecked(e);
            }
        }
    }
}
