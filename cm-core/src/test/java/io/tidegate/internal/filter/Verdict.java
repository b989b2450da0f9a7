package io.tidegate.internal.filter;

import io.tidegate.attr.AttrList;
import java.util.function.BiPredicate;

/** Tells false from an error, which matches neither an expression nor its negation. */
record Verdict(BiPredicate<Object, AttrList> plain, BiPredicate<Object, AttrList> negated) {
    Verdict(String text, Class<?> type) {
        this(Filter.parse(text).bind(type), Filter.parse("!(" + text + ")").bind(type));
    }

    String of(Object event, AttrList attrs) {
        return plain.test(event, attrs) ? "true" : negated.test(event, attrs) ? "false" : "error";
    }
}
