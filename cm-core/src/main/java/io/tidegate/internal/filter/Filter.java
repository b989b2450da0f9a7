package io.tidegate.internal.filter;

import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.FormatException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.filter.Expr.Op;
import io.tidegate.internal.format.Codecs;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A parsed {@code where} expression. Immutable, and safe to share between threads. */
public final class Filter {
    private final String text;
    private final Expr root;

    private Filter(String text, Expr root) {
        this.text = text;
        this.root = root;
    }

    /**
     * Parses text, which need not be trusted.
     *
     * @throws IllegalArgumentException with the column and the cause, if it could suit no format
     */
    public static Filter parse(String text) {
        try {
            Expr root = Parser.parse(text);
            Checker.check(root, null);
            return new Filter(text, root);
        } catch (Mistake e) {
            throw new IllegalArgumentException(e.getMessage());
        }
    }

    /**
     * Returns a new test of an event of the class and its attributes, for one thread at a time. It never throws: an
     * event on which the expression fails does not match.
     *
     * @param type a class that has a format, or {@link DynamicEvent}, which every expression suits
     * @throws FormatException with the column and the field, if the expression does not suit the record
     */
    public Condition bind(Class<?> type) {
        if (type != DynamicEvent.class) {
            Codecs.check(type);
            try {
                Checker.check(root, Format.of(type));
            } catch (Mistake e) {
                throw new FormatException(String.valueOf(e.getMessage()));
            }
        }
        return new Program(root, type);
    }

    /** Says why the expression fails on an event of a class that {@link #bind} has accepted, by the fields that it reads. */
    public String explainFailure(Class<?> type, Object event, AttrList attrs) {
        String absent =
                names(fields(root).filter(field -> !presence(field, type).test(event, attrs)));
        if (!absent.isEmpty()) {
            return "it has no value for " + absent;
        }
        String read = names(fields(root));
        return "a value has the wrong type or is out of range" + (read.isEmpty() ? "" : "; look at " + read);
    }

    private static Program presence(Expr field, Class<?> type) {
        return new Program(new Expr(Op.HAS, field.column(), null, List.of(field), field.height() + 1), type);
    }

    private static Stream<Expr> fields(Expr e) {
        if (e.op() == Op.FIELD || e.op() == Op.SELECT) {
            return Stream.of(e);
        }
        return e.op() == Op.HAS ? Stream.empty() : e.operands().stream().flatMap(Filter::fields);
    }

    private static String names(Stream<Expr> fields) {
        return fields.map(field -> "'" + path(field) + "'").distinct().collect(Collectors.joining(", "));
    }

    private static String path(Expr e) {
        return switch (e.op()) {
            case FIELD -> e.name();
            case SELECT -> path(e.left()) + "." + e.name();
            case INDEX -> path(e.left()) + "[...]";
            default -> "(...)";
        };
    }

    /** Returns the text that was parsed. */
    @Override
    public String toString() {
        return text;
    }
}
