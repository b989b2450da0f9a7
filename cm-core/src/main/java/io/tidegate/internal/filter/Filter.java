package io.tidegate.internal.filter;

import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.FormatException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.codec.Codecs;
import java.util.function.BiPredicate;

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
     * @param type a record class, or {@link DynamicEvent}, which every expression suits
     * @throws FormatException with the column and the field, if the expression does not suit the record
     */
    public BiPredicate<Object, AttrList> bind(Class<?> type) {
        boolean dynamic = type == DynamicEvent.class;
        if (!dynamic) {
            Codecs.check(type);
            try {
                Checker.check(root, Format.of(type.asSubclass(Record.class)));
            } catch (Mistake e) {
                throw new FormatException(String.valueOf(e.getMessage()));
            }
        }
        return new Program(root, dynamic);
    }

    /** Returns the text that was parsed. */
    @Override
    public String toString() {
        return text;
    }
}
