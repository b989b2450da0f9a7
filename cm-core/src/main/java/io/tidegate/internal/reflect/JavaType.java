package io.tidegate.internal.reflect;

import io.tidegate.mapping.Alias;
import io.tidegate.mapping.Convert;
import io.tidegate.mapping.Converter;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A type in an event, with no type variable left in it. Immutable. A type that cannot be resolved is an {@link
 * IllegalArgumentException}, whose message continues "field 'x' ".
 *
 * @param parts the type arguments; or an array's elements; or, with a converter, the type that is sent
 */
public record JavaType(
        Class<?> raw, List<JavaType> parts, @Nullable Converter<?, ?> converter) {
    /** Returns the type of a stream's events, which is converted to a record if it is a string or bytes. */
    public static JavaType ofEvent(Class<?> type) {
        if (type == String.class || type == byte[].class) {
            var bare = type == String.class ? StandardConverters.BARE_TEXT : StandardConverters.BARE_BYTES;
            return new JavaType(type, List.of(ofEvent(bare.sent())), bare);
        }
        return resolve(type, Map.of(), List.of());
    }

    private static JavaType resolve(Type type, Map<Type, JavaType> variables, List<UserConverter> converters) {
        if (type instanceof WildcardType wildcard) {
            return resolve(wildcard.getUpperBounds()[0], variables, converters);
        } else if (type instanceof GenericArrayType array) {
            JavaType element = resolve(array.getGenericComponentType(), variables, converters);
            return new JavaType(element.raw.arrayType(), List.of(element), null);
        } else if (type instanceof TypeVariable) {
            JavaType fixed = variables.get(type);
            if (fixed == null) {
                throw new IllegalArgumentException("has the type variable " + type + ", which nothing fixes; use the"
                        + " record as a component with its type arguments, such as Pair<String, Long>");
            }
            return fixed;
        }
        Class<?> raw = rawClass(type);
        for (UserConverter each : converters) {
            if (each.type() == raw) {
                return new JavaType(raw, List.of(resolve(each.sent(), Map.of(), List.of())), each.instance());
            }
        }
        List<JavaType> parts = Stream.of(raw.isArray() ? new Type[] {raw.getComponentType()} : arguments(type))
                .map(part -> resolve(part, variables, converters))
                .toList();
        var standard = StandardConverters.of(raw);
        if (raw == Optional.class && (parts.isEmpty() || parts.get(0).absent() != null)) {
            throw new IllegalArgumentException("is an Optional with no type argument, or of another Optional");
        } else if (standard != null && raw != Optional.class) {
            parts = List.of(resolve(standard.sent(), Map.of(), List.of()));
        }
        return new JavaType(raw, parts, standard);
    }

    static Class<?> rawClass(Type type) {
        return (Class<?>) (type instanceof ParameterizedType generic ? generic.getRawType() : type);
    }

    static Type[] arguments(Type type) {
        return type instanceof ParameterizedType generic ? generic.getActualTypeArguments() : new Type[0];
    }

    /** Returns whether this is a sealed interface, whose records are its variants. */
    public boolean isSealed() {
        return raw.isInterface() && raw.isSealed();
    }

    /** Returns the type that is left after every conversion. */
    public JavaType sent() {
        return converter == null ? this : element().sent();
    }

    /** Returns the type of a collection's elements, of a map's values, or of what the converter gives. */
    public JavaType element() {
        return parts.get(parts.size() - 1);
    }

    /** Returns the type of one of this record's components. */
    public JavaType typeOf(RecordComponent component) {
        Convert convert = component.getAnnotation(Convert.class);
        List<UserConverter> converters = convert == null
                ? List.of()
                : Stream.of(convert.value()).map(UserConverter::of).toList();
        JavaType type = resolve(component.getGenericType(), variables(), converters);
        for (UserConverter each : converters) {
            if (!type.uses(each.instance())) {
                throw new IllegalArgumentException(
                        "has the converter " + each.instance().getClass().getName() + " for "
                                + each.type().getSimpleName() + ", which is not its type or a part of it"
                                + (type.raw.isPrimitive() ? "; box the " + type.raw : ""));
            }
        }
        return type;
    }

    private boolean uses(Converter<?, ?> wanted) {
        return wanted.equals(converter) || parts.stream().anyMatch(part -> part.uses(wanted));
    }

    private Map<Type, JavaType> variables() {
        Map<Type, JavaType> variables = new HashMap<>();
        for (int i = 0; i < parts.size(); i++) {
            variables.put(raw.getTypeParameters()[i], parts.get(i));
        }
        return variables;
    }

    /** Returns the records of this sealed interface, and of those that it permits, in the order of their names. */
    public List<JavaType> variants() {
        Map<String, JavaType> byName = new TreeMap<>();
        for (Class<?> permitted : raw.getPermittedSubclasses()) {
            JavaType subtype = subtype(permitted);
            if (!permitted.isRecord() && !subtype.isSealed()) {
                throw new IllegalArgumentException("is a " + raw.getSimpleName() + ", which permits "
                        + permitted.getName() + "; each variant must be a record, or a sealed interface of records");
            }
            for (JavaType variant : permitted.isRecord() ? List.of(subtype) : subtype.variants()) {
                JavaType namesake = byName.put(variant.raw.getSimpleName(), variant);
                if (namesake != null && namesake.raw != variant.raw) {
                    throw new IllegalArgumentException("has two variants called " + variant.raw.getSimpleName()
                            + "; variants are matched by name, so rename one");
                }
            }
        }
        return List.copyOf(byName.values());
    }

    /** Passes this type's arguments on to the variables that the subtype gives it. */
    private JavaType subtype(Class<?> permitted) {
        Map<Type, JavaType> variables = new HashMap<>();
        for (Type parent : permitted.getGenericInterfaces()) {
            Type[] given = arguments(parent);
            for (int i = 0; rawClass(parent) == raw && i < Math.min(given.length, parts.size()); i++) {
                variables.put(given[i], parts.get(i));
            }
        }
        List<JavaType> fixed = Stream.of(permitted.getTypeParameters())
                .map(variable -> resolve(variable, variables, List.of()))
                .toList();
        return new JavaType(permitted, fixed, null);
    }

    /** Returns what stands for a value that is null or was not sent: an empty Optional, or else null. */
    public @Nullable Object absent() {
        return converter instanceof StandardConverters.Standard<?, ?> standard ? standard.empty() : null;
    }

    /** Returns whether a converter of the user's applies to this type itself. */
    public boolean hasUserConverter() {
        return converter != null && !(converter instanceof StandardConverters.Standard);
    }

    /** Applies the converter to a value that is about to be sent. */
    public @Nullable Object toSent(@Nullable Object value) {
        return value == null || Objects.equals(absent(), value)
                ? null
                : untyped().toSent(value);
    }

    /** Applies the converter to a value that was read. */
    public @Nullable Object fromSent(@Nullable Object sent) {
        return sent == null ? absent() : untyped().fromSent(sent);
    }

    @SuppressWarnings("unchecked") // The converter was chosen for this type.
    private Converter<Object, Object> untyped() {
        return (Converter<Object, Object>) Objects.requireNonNull(converter);
    }

    /** Returns the names under which a component, constant or variant is read, the most preferred first. */
    public static List<String> namesOf(String own, AnnotatedElement element) {
        Alias alias = element.getAnnotation(Alias.class);
        return Stream.concat(Stream.of(own), alias == null ? Stream.empty() : Stream.of(alias.value()))
                .toList();
    }
}
