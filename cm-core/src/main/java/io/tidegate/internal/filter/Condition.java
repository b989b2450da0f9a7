package io.tidegate.internal.filter;

import io.tidegate.attr.AttrList;
import java.util.function.BiPredicate;

/** A filter that is bound to a class of events. One thread at a time uses it. */
public interface Condition extends BiPredicate<Object, AttrList> {
    /** Tells whether the latest test was false because the expression could not be evaluated. */
    boolean hasFailed();
}
