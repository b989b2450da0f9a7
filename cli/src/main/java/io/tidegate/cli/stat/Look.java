package io.tidegate.cli.stat;

import io.tidegate.Statistics;
import io.tidegate.SubscriberStatistics;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** One snapshot, with each of its rows beside what that row was in the snapshot before. Immutable. */
final class Look {
    private final Statistics now;
    private final @Nullable Statistics before;

    /** A row now, and earlier if it was there. */
    record Change<T>(T now, @Nullable T before) {
        /** Returns how much a count has grown; or nothing if the row is new, or another has taken its name. */
        OptionalLong growth(ToLongFunction<T> count) {
            long growth = before == null ? -1 : count.applyAsLong(now) - count.applyAsLong(before);
            return growth < 0 ? OptionalLong.empty() : OptionalLong.of(growth);
        }

        <P> List<Change<P>> parts(Function<T, List<P>> parts, Function<P, String> name) {
            // Rows of one name, such as two subscriptions of one process, keep their order.
            Map<String, Queue<P>> earlier = new HashMap<>();
            for (P part : before == null ? List.<P>of() : parts.apply(before)) {
                earlier.computeIfAbsent(name.apply(part), unused -> new ArrayDeque<>())
                        .add(part);
            }
            List<Change<P>> changes = new ArrayList<>();
            for (P part : parts.apply(now)) {
                Queue<P> same = earlier.get(name.apply(part));
                changes.add(new Change<>(part, same == null ? null : same.poll()));
            }
            return changes;
        }
    }

    Look(Statistics now, @Nullable Statistics before) {
        this.now = now;
        boolean comparable = before != null
                && before.id().equals(now.id())
                && before.uptime().compareTo(now.uptime()) < 0;
        this.before = comparable ? before : null;
    }

    Statistics now() {
        return now;
    }

    Duration interval() {
        return before == null ? Duration.ZERO : now.uptime().minus(before.uptime());
    }

    List<Change<Statistics.OfPublication>> publications() {
        return new Change<>(now, before).parts(Statistics::publications, Statistics.OfPublication::stream);
    }

    static List<Change<SubscriberStatistics>> subscribers(Change<Statistics.OfPublication> publication) {
        return publication.parts(Statistics.OfPublication::subscribers, SubscriberStatistics::name);
    }

    List<Change<Statistics.OfSubscription>> subscriptions() {
        return new Change<>(now, before).parts(Statistics::subscriptions, Statistics.OfSubscription::stream);
    }

    Change<Statistics.OfPulls> pulls() {
        return new Change<>(now.pulls(), before == null ? null : before.pulls());
    }

    /** Returns for how much of the interval a subscription's consumer had events in hand. */
    OptionalLong busyPercent(Change<Statistics.OfSubscription> subscription) {
        return rate(subscription, row -> row.handlerTime().toNanos()).stream()
                .map(nanos -> Math.min(100, Math.round((double) nanos / 1e7)))
                .findAny();
    }

    /** Returns a count's growth in a second. */
    <T> OptionalLong rate(Change<T> row, ToLongFunction<T> count) {
        return row.growth(count).stream()
                .map(growth -> Math.round(growth * 1e9 / (double) interval().toNanos()))
                .findAny();
    }
}
