package io.tidegate.internal.channel;

import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.internal.settings.Delivery;
import io.tidegate.internal.settings.Keys;
import io.tidegate.internal.settings.Overflow;
import io.tidegate.internal.settings.Start;
import io.tidegate.internal.wire.StreamNames;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;

/**
 * What a subscription asks of a publisher: the {@code options} of a SUBSCRIBE frame. Immutable.
 *
 * @param identity stays the same when the subscription comes back on a new connection
 * @param name stays the same when its process is restarted; empty for none
 * @param overflow nothing if that is left to the publication
 * @param where empty for every event
 * @param group empty for none
 * @param redialTimeout nothing unless the subscription sets it
 * @param awaited whether the subscription was already waiting when this publisher came, and so is owed all its events
 * @param onDemand whether it chooses what to pull, so that even the smallest block must be announced
 */
public record SubscribeOptions(
        long identity,
        String name,
        long queue,
        Optional<Overflow> overflow,
        boolean atLeastOnce,
        String where,
        String group,
        Optional<Duration> redialTimeout,
        Start start,
        boolean awaited,
        boolean onDemand) {
    private static final Key<Boolean> ON_DEMAND = Key.bool("on-demand").withDefault(false);
    private static final Key<Boolean> AWAITED = Key.bool("awaited").withDefault(false);
    private static final Key<Long> IDENTITY =
            Key.integer("identity", 0, Long.MAX_VALUE).withDefault(0L);
    private static final Key<String> WHERE = Key.text("where").withDefault("");
    private static final Key<String> GROUP = Key.text("group").withDefault("");

    public SubscribeOptions {
        if (!group.isEmpty()) {
            StreamNames.check(group, "group");
        }
        if (!name.isEmpty()) {
            StreamNames.check(name, "subscriber");
        }
        if ((atLeastOnce || !group.isEmpty()) && overflow.orElse(Overflow.BLOCK) != Overflow.BLOCK) {
            throw new AttrException((atLeastOnce ? "delivery=at-least-once" : "a group")
                    + " loses nothing, so it cannot go with an overflow other than block");
        }
    }

    public static SubscribeOptions of(AttrList settings, String where, String group) {
        // A name is for resuming, so it asks for a place unless the settings rule one out.
        boolean resumes = !settings.get(Keys.SUBSCRIBER).isEmpty()
                && !settings.has(Keys.DELIVERY)
                && settings.get(Keys.OVERFLOW) == Overflow.BLOCK;
        return read(
                resumes ? settings.with(Keys.DELIVERY, Delivery.AT_LEAST_ONCE) : settings, newIdentity(), where, group);
    }

    public static SubscribeOptions read(AttrList options) {
        long identity = options.get(IDENTITY);
        return read(options, identity != 0 ? identity : newIdentity(), options.get(WHERE), options.get(GROUP));
    }

    /** Returns a number, never 0, that no other process will pick. */
    public static long newIdentity() {
        return Math.max(1, UUID.randomUUID().getLeastSignificantBits() & Long.MAX_VALUE);
    }

    public SubscribeOptions withNewIdentity() {
        return new SubscribeOptions(
                newIdentity(),
                name,
                queue,
                overflow,
                atLeastOnce,
                where,
                group,
                redialTimeout,
                start,
                awaited,
                onDemand);
    }

    public SubscribeOptions pullingOnDemand(boolean chooses) {
        return new SubscribeOptions(
                identity, name, queue, overflow, atLeastOnce, where, group, redialTimeout, start, awaited, chooses);
    }

    /** Returns those of a subscription that was waiting. A sequence means nothing to a publisher after the first. */
    public SubscribeOptions whenAwaited(boolean hadAnother) {
        Start from = hadAnother && start.kind() == Start.Kind.SEQUENCE ? Start.RETAINED : start;
        return new SubscribeOptions(
                identity, name, queue, overflow, atLeastOnce, where, group, redialTimeout, from, true, onDemand);
    }

    public boolean isGroup() {
        return !group.isEmpty();
    }

    /** Returns whether it needs every event kept until it is handled, whatever the publication says. */
    public boolean asksAtLeastOnce() {
        return atLeastOnce || isGroup();
    }

    public AttrList toAttributes() {
        AttrList options = AttrList.empty()
                .with(IDENTITY, identity)
                .with(Keys.SUBSCRIBER, name)
                .with(Keys.QUEUE, queue)
                .with(Keys.DELIVERY, atLeastOnce ? Delivery.AT_LEAST_ONCE : Delivery.AT_MOST_ONCE)
                .with(WHERE, where)
                .with(GROUP, group)
                .with(Keys.START.name(), start.toString())
                .with(AWAITED, awaited)
                .with(ON_DEMAND, onDemand);
        options = overflow.isPresent() ? options.with(Keys.OVERFLOW, overflow.get()) : options;
        return redialTimeout.isPresent() ? options.with(Keys.REDIAL_TIMEOUT, redialTimeout.get()) : options;
    }

    private static SubscribeOptions read(AttrList settings, long identity, String where, String group) {
        return new SubscribeOptions(
                identity,
                settings.get(Keys.SUBSCRIBER),
                settings.get(Keys.QUEUE),
                settings.find(Keys.OVERFLOW),
                settings.get(Keys.DELIVERY) == Delivery.AT_LEAST_ONCE,
                where,
                group,
                settings.find(Keys.REDIAL_TIMEOUT),
                settings.get(Keys.START),
                settings.get(AWAITED),
                settings.get(ON_DEMAND));
    }
}
