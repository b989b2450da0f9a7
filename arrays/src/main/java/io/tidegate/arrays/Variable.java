package io.tidegate.arrays;

import io.tidegate.attr.AttrList;
import java.lang.reflect.Array;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What an array is, over all its writers. One of no dimensions is a scalar. Immutable. */
public final class Variable {
    private static final Pattern NAME = Pattern.compile("[^\\p{C}]{1,255}");

    private final String name;
    private final ElementType type;
    private final Box whole;
    private final List<String> dimensions;
    private final AttrList attributes;

    private Variable(String name, ElementType type, Box whole, List<String> dimensions, AttrList attributes) {
        if (!NAME.matcher(name).matches() || !dimensions.stream().allMatch(NAME.asMatchPredicate())) {
            throw new IllegalArgumentException(
                    "the name of a variable or a dimension has 1 to 255 printable characters");
        } else if (!dimensions.isEmpty() && dimensions.size() != whole.count.length) {
            throw new IllegalArgumentException("variable " + name + " has " + whole.count.length
                    + " dimensions, so they cannot be named " + dimensions);
        }
        this.name = name;
        this.type = Objects.requireNonNull(type, "type");
        this.whole = whole;
        this.dimensions = dimensions;
        this.attributes = Objects.requireNonNull(attributes, "attributes");
    }

    /** {@return a variable of up to 8 dimensions, which have no names yet} */
    public static Variable of(String name, ElementType type, long... shape) {
        return new Variable(name, type, Box.whole(shape), List.of(), AttrList.empty());
    }

    /** {@return this variable, with a name for each dimension} */
    public Variable withDimensions(String... names) {
        return new Variable(name, type, whole, List.of(names), attributes);
    }

    /** {@return this variable, with free-form attributes such as {@code units=K}} */
    public Variable withAttributes(AttrList given) {
        return new Variable(name, type, whole, dimensions, given);
    }

    /** {@return its name} */
    public String name() {
        return name;
    }

    /** {@return the type of its cells} */
    public ElementType type() {
        return type;
    }

    /** {@return its length along each axis} */
    public long[] shape() {
        return whole.count();
    }

    /** {@return the names of its dimensions, or none} */
    public List<String> dimensions() {
        return dimensions;
    }

    /** {@return its attributes} */
    public AttrList attributes() {
        return attributes;
    }

    /** Throws unless a box lies within it. */
    void check(Box box) {
        int axes = whole.count.length;
        if (box.count.length != axes || IntStream.range(0, axes).anyMatch(axis -> box.end(axis) > whole.count[axis])) {
            throw new IllegalArgumentException(box + " does not lie within " + this);
        }
    }

    /** Throws unless a box lies within it, and an array is right for that box. */
    void check(Box box, Object cells) {
        check(box);
        if (!ElementType.of(cells).holder().equals(type.holder()) || Array.getLength(cells) != box.cells()) {
            throw new IllegalArgumentException(box + " of " + this + " takes " + type.holder() + "[" + box.cells()
                    + "], and not " + ElementType.of(cells) + "[" + Array.getLength(cells) + "]");
        }
    }

    /** Returns the one variable that two descriptions make, where either may leave out names and attributes; or null if they conflict. */
    @Nullable
    Variable merge(Variable other) {
        boolean sameNames = dimensions.isEmpty() || other.dimensions.isEmpty() || dimensions.equals(other.dimensions);
        return type == other.type && whole.equals(other.whole) && sameNames
                ? new Variable(
                        name,
                        type,
                        whole,
                        dimensions.isEmpty() ? other.dimensions : dimensions,
                        attributes.isEmpty() ? other.attributes : attributes)
                : null;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Variable that
                && name.equals(that.name)
                && type == that.type
                && whole.equals(that.whole)
                && dimensions.equals(that.dimensions)
                && attributes.equals(that.attributes);
    }

    @Override
    public int hashCode() {
        return Objects.hash(name, type, whole, dimensions, attributes);
    }

    /** {@return it as a declaration, such as {@code double heat[y=64, x=32]}} */
    @Override
    public String toString() {
        return IntStream.range(0, whole.count.length)
                .mapToObj(axis -> (dimensions.isEmpty() ? "" : dimensions.get(axis) + "=") + whole.count[axis])
                .collect(Collectors.joining(", ", type + " " + name + "[", "]"));
    }
}
