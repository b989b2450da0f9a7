package io.tidegate.internal.publish;

import io.tidegate.attr.AttrList;
import io.tidegate.internal.filter.Filter;
import java.util.function.BiPredicate;

/**
 * A subscriber's {@code where}, which tells the events that it rejects from those on which it cannot be evaluated. The
 * publication's lock guards it.
 */
final class SubscriberFilter {
    private final Filter filter;
    private final Class<?> type;
    private final BiPredicate<Object, AttrList> isTrue;
    private final BiPredicate<Object, AttrList> isFalse;
    private boolean failed;
    private String firstFailure = "";

    /** Throws as {@link Filter#parse} and {@link Filter#bind} do. */
    SubscriberFilter(String where, Class<?> type) {
        this.type = type;
        filter = Filter.parse(where);
        isTrue = filter.bind(type);
        isFalse = filter.bindNegated(type);
    }

    boolean accepts(Object event, AttrList attributes) {
        failed = false;
        // This comes first because it is all that a rejected event costs.
        if (isFalse.test(event, attributes)) {
            return false;
        }
        failed = !isTrue.test(event, attributes);
        if (failed && firstFailure.isEmpty()) {
            firstFailure = filter.explainFailure(type, event, attributes);
        }
        return !failed;
    }

    /** Returns whether it could not be evaluated on the latest event. */
    boolean hasFailed() {
        return failed;
    }

    String firstFailure() {
        return firstFailure;
    }
}
