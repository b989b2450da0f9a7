package io.tidegate.internal.format;

import io.tidegate.Format;
import io.tidegate.FormatException;
import io.tidegate.internal.reflect.JavaType;
import io.tidegate.mapping.Fallback;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.RecordComponent;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads values as the records of a sealed interface, which are matched by name. Immutable. */
final class Variants {
    private final Target sealed;
    private final Map<String, Target> byName = new HashMap<>();
    private final @Nullable MethodHandle fallbackConstructor;

    Variants(Target sealed) {
        this.sealed = sealed;
        Format format = sealed.type().format();
        List<JavaType> types = sealed.javaType().variants();
        Target marked = null;
        for (int i = 0; i < types.size(); i++) {
            var variant = new Target(
                    format.type(i), types.get(i), sealed.path() + "." + format.name(i), sealed.known(), true);
            JavaType.namesOf(format.name(i), variant.raw())
                    .forEach(name -> Components.claim(byName, name, variant, sealed));
            if (variant.raw().isAnnotationPresent(Fallback.class)) {
                if (marked != null) {
                    throw new FormatException(
                            sealed.raw().getSimpleName() + " has two records with @Fallback; keep one");
                }
                marked = variant;
            }
        }
        fallbackConstructor = marked == null ? null : constructorOf(marked.raw());
    }

    /** Returns a handle that takes the name of the unknown variant. */
    private static MethodHandle constructorOf(Class<?> fallback) {
        RecordComponent[] components = fallback.getRecordComponents();
        if (components.length == 0) {
            return MethodHandles.dropArguments(Records.constructor(fallback), 0, Object.class);
        } else if (components.length == 1 && components[0].getType() == String.class) {
            return Records.constructor(fallback);
        }
        throw new FormatException("the @Fallback record " + fallback.getSimpleName()
                + " may have only one component, a String for the name of the unknown variant");
    }

    /** Returns the reader of a sealed format, or of a record whose one field is named after a variant, as in JSON. */
    ValueReader reader(Format wire) {
        if (!wire.isSealed()) {
            if (wire.size() != 1 || !(byName.containsKey(wire.name(0)) || mayBeUnknown(wire.type(0)))) {
                throw notAVariant(Conversion.brief(wire));
            }
            Target variant = byName.get(wire.name(0));
            Format.Type type = wire.type(0);
            ValueReader reader = variant == null ? null : Evolution.reader(type, variant);
            return (source, in) -> member(wire.name(0), type, reader, source, in);
        }
        var readers = new ValueReader[wire.size()];
        boolean shared = fallbackConstructor != null;
        for (int i = 0; i < readers.length; i++) {
            String name = wire.name(i);
            Format.Type type = wire.type(i);
            Target variant = byName.get(name);
            shared |= variant != null;
            readers[i] = variant != null
                    ? Evolution.present(type, variant)
                    : (source, in) -> {
                        Layout.skipPresent(type, source, in);
                        return unknown(name);
                    };
        }
        if (!shared) {
            throw new FormatException("'" + sealed.path() + "' has no variant in common with the "
                    + Conversion.brief(wire) + " that was sent; variants are matched by name, or by @Alias");
        }
        return (source, in) -> readers[source.getVariant(in, readers.length)].read(source, in);
    }

    /** Returns the reader of a map in an {@code any}, whose one key names a variant. */
    ValueReader mapReader() {
        Map<String, ValueReader> readers = new HashMap<>();
        byName.forEach((name, variant) -> readers.put(name, Evolution.reader(Any.TYPE, variant)));
        return (source, in) -> {
            int count = source.getCount(in, Any.MIN_ENTRY_SIZE);
            if (count == Layout.NULL) {
                return null;
            } else if (count != 1) {
                throw notAVariant("an object with " + count + " keys");
            }
            String name = Any.getKey(source, in);
            return member(name, Any.TYPE, readers.get(name), source, in);
        };
    }

    /** Only a field that holds an object can be a variant. Any other belongs to a plain record. */
    private boolean mayBeUnknown(Format.Type field) {
        return fallbackConstructor != null && (field.kind() == Format.Kind.RECORD || field.kind() == Format.Kind.ANY);
    }

    private Object member(
            String name, Format.Type type, @Nullable ValueReader reader, ByteSource source, ByteBuffer in) {
        if (reader == null) {
            if (type.kind() != Format.Kind.ANY) {
                Layout.skip(type, source, in);
            } else if (!(Any.CODEC.read(source, in) instanceof Map)) {
                throw notAVariant("an object whose key " + Conversion.brief(name) + " holds no object");
            }
            return unknown(name);
        }
        Object value = reader.read(source, in);
        if (value == null) {
            throw new FormatException(
                    "field '" + sealed.path() + "." + name + "' is null; a variant with no fields is {}");
        }
        return value;
    }

    private Object unknown(String name) {
        if (fallbackConstructor == null) {
            throw new FormatException("'" + sealed.path() + "' is the variant " + Conversion.brief(name)
                    + ", which is not among " + names() + "; add a record of that name, or mark one with @Fallback");
        }
        try {
            return (Object) fallbackConstructor.invokeExact((Object) name);
        } catch (Throwable e) {
            throw Records.unchecked(e);
        }
    }

    private FormatException notAVariant(String sent) {
        return new FormatException("'" + sealed.path() + "' is a sealed interface, but was sent as " + sent
                + "; publish with a sealed interface too, or send an object whose one key is among " + names());
    }

    private String names() {
        return Conversion.brief(byName.keySet().stream().sorted().toList());
    }
}
