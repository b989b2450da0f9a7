package io.tidegate.internal.settings;

import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.internal.wire.StreamNames;
import java.util.Optional;
import java.util.UUID;

/**
 * What a subscription asks of a publisher: the {@code options} of a SUBSCRIBE frame.
 *
 * @param subscriber an identity that stays the same when the subscription comes back on a new connection
 * @param overflow nothing if that is left to the publication
 * @param where empty for every event
 * @param group empty for none
 */
public record Wishes(
        long subscriber, long queue, Optional<Overflow> overflow, boolean atLeastOnce, String where, String group) {
    private static final Key<Long> SUBSCRIBER =
            Key.integer("subscriber", 0, Long.MAX_VALUE).withDefault(0L);
    private static final Key<String> WHERE = Key.text("where").withDefault("");
    private static final Key<String> GROUP = Key.text("group").withDefault("");

    public Wishes {
        if (!group.isEmpty()) {
            StreamNames.check(group, "group");
        }
        if ((atLeastOnce || !group.isEmpty()) && overflow.orElse(Overflow.BLOCK) != Overflow.BLOCK) {
            throw new AttrException((atLeastOnce ? "delivery=at-least-once" : "a group")
                    + " loses nothing, so it cannot go with an overflow other than block");
        }
    }

    public static Wishes of(AttrList settings, String where, String group) {
        return read(settings, newIdentity(), where, group);
    }

    public static Wishes read(AttrList options) {
        return read(options, options.get(SUBSCRIBER), options.get(WHERE), options.get(GROUP));
    }

    /** Returns a number, never 0, that no other process will pick. */
    public static long newIdentity() {
        return Math.max(1, UUID.randomUUID().getLeastSignificantBits() & Long.MAX_VALUE);
    }

    public Wishes withNewIdentity() {
        return new Wishes(newIdentity(), queue, overflow, atLeastOnce, where, group);
    }

    public AttrList options() {
        AttrList options = AttrList.empty()
                .with(SUBSCRIBER, subscriber)
                .with(Keys.QUEUE, queue)
                .with(Keys.DELIVERY, atLeastOnce ? Delivery.AT_LEAST_ONCE : Delivery.AT_MOST_ONCE)
                .with(WHERE, where)
                .with(GROUP, group);
        return overflow.map(policy -> options.with(Keys.OVERFLOW, policy)).orElse(options);
    }

    private static Wishes read(AttrList settings, long subscriber, String where, String group) {
        boolean atLeastOnce = settings.get(Keys.DELIVERY) == Delivery.AT_LEAST_ONCE;
        return new Wishes(
                subscriber, settings.get(Keys.QUEUE), settings.find(Keys.OVERFLOW), atLeastOnce, where, group);
    }
}
