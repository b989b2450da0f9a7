package io.tidegate.internal.publish;

import io.tidegate.attr.AttrList;
import io.tidegate.internal.filter.Condition;
import io.tidegate.internal.filter.Filter;

/**
 * A subscriber's {@code where}, which tells the events that it rejects from those on which it cannot be evaluated. The
 * publication's lock guards it.
 */
final class SubscriberFilter {
    private final Filter filter;
    private final Class<?> type;
    private final Condition condition;
    private String firstFailure = "";

    /** Throws as {@link Filter#parse} and {@link Filter#bind} do. */
    SubscriberFilter(String where, Class<?> type) {
        this.type = type;
        filter = Filter.parse(where);
        condition = filter.bind(type);
    }

    boolean accepts(Object event, AttrList attributes) {
        boolean accepted = condition.test(event, attributes);
        if (condition.hasFailed() && firstFailure.isEmpty()) {
            firstFailure = filter.explainFailure(type, event, attributes);
        }
        return accepted;
    }

    /** Returns whether it could not be evaluated on the latest event. */
    boolean hasFailed() {
        return condition.hasFailed();
    }

    String firstFailure() {
        return firstFailure;
    }
}
