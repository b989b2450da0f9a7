package io.tidegate.internal.channel.send;

import io.tidegate.FormatException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.channel.SubscribeOptions;
import io.tidegate.internal.settings.Delivery;
import io.tidegate.internal.settings.Keys;
import io.tidegate.internal.settings.Overflow;
import io.tidegate.internal.wire.Messages;
import io.tidegate.internal.wire.RunFrame;
import java.time.Duration;
import java.util.Locale;

/**
 * How one subscriber is served: what it asked for, within what the publication allows. Immutable.
 *
 * @param limit the most bytes of inline events that may be queued, at both ends together
 * @param ceiling how many more may have been taken by the subscriber and not yet be handled
 * @param bodyLimit the most bytes of blocks that may wait for a lossy subscriber, beyond the newest event's
 * @param hold how long its place is held while it is away
 */
record DeliveryTerms(
        SubscribeOptions options,
        long limit,
        long ceiling,
        long bodyLimit,
        Overflow overflow,
        boolean atLeastOnce,
        Duration hold) {
    /** The most that a subscriber may have queued, unless the publication sets {@code queue} itself. */
    private static final long DEFAULT_CEILING = 64L << 20;

    /** The part of {@code memory.send} that a stalled lossy subscriber may take while nobody else needs it. */
    private static final int LOSSY_SHARE = 8;

    /** Throws {@link FormatException} if the two ends' settings contradict each other. */
    static DeliveryTerms agree(SubscribeOptions options, AttrList publication) {
        long ceiling = Math.min(publication.find(Keys.QUEUE).orElse(DEFAULT_CEILING), Messages.WINDOW_LIMIT);
        Overflow overflow = options.overflow().orElse(publication.get(Keys.OVERFLOW));
        if (options.asksAtLeastOnce() && overflow != Overflow.BLOCK) {
            throw new FormatException("the subscriber asks for "
                    + (options.isGroup() ? "a group" : "delivery=at-least-once") + ", but the publication has overflow="
                    + word(overflow) + ", so that nobody makes it wait; change either, or give the subscriber"
                    + " overflow=block");
        }
        boolean offered = publication.get(Keys.DELIVERY) == Delivery.AT_LEAST_ONCE && overflow == Overflow.BLOCK;
        return new DeliveryTerms(
                options,
                Math.min(options.queue(), ceiling),
                ceiling,
                publication.get(Keys.MEMORY_SEND) / LOSSY_SHARE,
                overflow,
                options.asksAtLeastOnce() || offered,
                hold(options, publication));
    }

    /** Returns the longer of the two ends' {@code redial-timeout}s. */
    static Duration hold(SubscribeOptions options, AttrList publication) {
        Duration own = Keys.redialTimeout(publication);
        return options.redialTimeout().filter(asked -> asked.compareTo(own) > 0).orElse(own);
    }

    static String word(Overflow overflow) {
        return overflow.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Returns these terms for one that takes over a place, whose events stay as safe as they were. */
    DeliveryTerms after(DeliveryTerms former) {
        return new DeliveryTerms(options, limit, ceiling, bodyLimit, overflow, atLeastOnce || former.atLeastOnce, hold);
    }

    /** Returns whether a subscriber with these terms can carry on where one with those stopped. */
    boolean continues(DeliveryTerms former) {
        return options.where().equals(former.options.where()) && isLossless() == former.isLossless();
    }

    boolean isLossless() {
        return overflow == Overflow.BLOCK;
    }

    boolean drops() {
        return overflow == Overflow.DROP_OLDEST || overflow == Overflow.LATEST;
    }

    boolean isGroup() {
        return options.isGroup();
    }

    /** Returns the channel's credit. Only events that have not been sent can be dropped, so some are kept back. */
    long window() {
        return switch (overflow) {
            case BLOCK, DISCONNECT -> limit;
            case DROP_OLDEST -> limit / 2;
            case LATEST -> 0;
        };
    }

    /** Returns how many offers may be open. Each pins the publisher's memory until the subscriber pulls it. */
    int offerLimit() {
        return isLossless() ? RunFrame.OPEN_PULLS_LIMIT : 2;
    }
}
