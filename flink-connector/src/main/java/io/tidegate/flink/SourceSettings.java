package io.tidegate.flink;

import io.tidegate.ConnectionManager;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.util.function.SerializableFunction;
import org.jspecify.annotations.Nullable;

/**
 * What a source was built with. Contacts and attribute lists are text, as Flink serializes this.
 *
 * @param publishers how many streams a bounded source waits for at least, or 0 if it is unbounded
 * @param builtAt what {@code start=latest} means in a log
 */
record SourceSettings<T>(
        String stream,
        Class<T> type,
        List<String> contacts,
        String manager,
        String subscription,
        List<String> filters,
        @Nullable SerializableFunction<T, Instant> timestamps,
        int publishers,
        boolean toleratesLoss,
        Duration discoveryInterval,
        Duration receiptTimeout,
        Instant builtAt)
        implements Serializable {
    private static final Key<String> START = Key.text("start").withDefault("earliest");
    private static final Key<Duration> REDIAL_TIMEOUT = Key.duration("redial-timeout");

    /** Longer than Tidegate's own default, as Flink takes most of a minute to notice a dead TaskManager. */
    private static final String DEFAULTS = "redial-timeout=2min";

    boolean isBounded() {
        return publishers > 0;
    }

    ConnectionManager openManager() {
        return ConnectionManager.open(AttrList.parse(DEFAULTS).merge(AttrList.parse(manager)));
    }

    /** Left open, "latest" would be a later place after each failure. Without a log, the publisher holds the place. */
    String start(boolean hasLog) {
        String start = AttrList.parse(subscription).get(START);
        return hasLog && start.equals("latest") ? builtAt.toString() : start;
    }

    Duration redialTimeout() {
        return AttrList.parse(DEFAULTS)
                .merge(AttrList.parse(manager))
                .merge(AttrList.parse(subscription))
                .get(REDIAL_TIMEOUT);
    }

    /** Returns a test of stream names, by the rule of a subscription's pattern. */
    Predicate<String> streamNames() {
        return Pattern.compile(
                        Stream.of(stream.split("\\*", -1)).map(Pattern::quote).collect(Collectors.joining("[^:]*")))
                .asMatchPredicate();
    }
}
