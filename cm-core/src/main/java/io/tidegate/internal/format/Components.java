package io.tidegate.internal.format;

import io.tidegate.Format;
import io.tidegate.FormatException;
import io.tidegate.internal.reflect.JavaType;
import io.tidegate.mapping.Default;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A record's components as a reader sees them: their names, and what each is when it was not sent. Immutable. */
final class Components {
    private final List<Target> targets = new ArrayList<>();
    private final List<List<String>> names = new ArrayList<>();
    private final List<@Nullable Object> defaults = new ArrayList<>();
    private final Map<String, Integer> indexes = new HashMap<>();

    Components(Target record) {
        Format format = record.type().format();
        for (RecordComponent component : record.raw().getRecordComponents()) {
            int index = targets.size();
            JavaType type = record.javaType().typeOf(component);
            var target = new Target(format.type(index), type, record.path() + "." + format.name(index), record.known());
            Default given = component.getAnnotation(Default.class);
            targets.add(target);
            defaults.add(given == null ? type.absent() : Defaults.parse(given.value(), target));
            names.add(JavaType.namesOf(component.getName(), component));
            names.get(index).forEach(name -> claim(indexes, name, index, record));
        }
    }

    /** Gives a name to one component, constant or variant of {@code owner}. */
    static <T> void claim(Map<String, T> names, String name, T claimant, Target owner) {
        T earlier = names.putIfAbsent(name, claimant);
        if (earlier != null && !earlier.equals(claimant)) {
            throw new FormatException("the name '" + name + "' has two meanings in "
                    + owner.raw().getSimpleName() + "; take it out of an @Alias");
        }
    }

    int size() {
        return targets.size();
    }

    Target target(int component) {
        return targets.get(component);
    }

    /** Returns the component that has the name or alias, or -1. */
    int indexOf(String name) {
        return indexes.getOrDefault(name, -1);
    }

    /** Of several fields that name one component, that with the lowest rank is read. */
    int rank(int component, String name) {
        return names.get(component).indexOf(name);
    }

    /** Returns the field that a component is read from, or -1. */
    int fieldOf(int component, Format wire) {
        return names.get(component).stream()
                .mapToInt(wire::indexOf)
                .filter(field -> field >= 0)
                .findFirst()
                .orElse(-1);
    }

    ValueReader reader(int component, Format.Type wire) {
        return Evolution.reader(wire, target(component), defaults.get(component));
    }

    /**
     * Returns the value of a component that is not among the fields {@code sent}.
     *
     * @throws FormatException if it is a primitive with no default
     */
    @Nullable
    Object absent(int component, Object sent) {
        Object value = defaults.get(component);
        Target target = target(component);
        if (value == null && target.raw().isPrimitive()) {
            throw new FormatException(
                    "field '" + target.path() + "' is not among the " + Conversion.brief(sent) + " that were sent; "
                            + Defaults.remedies(target) + ", or name the sender's field with @Alias(\"name\")");
        }
        return value;
    }
}
