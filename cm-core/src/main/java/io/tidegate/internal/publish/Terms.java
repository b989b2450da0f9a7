package io.tidegate.internal.publish;

import io.tidegate.attr.AttrList;
import io.tidegate.internal.settings.Delivery;
import io.tidegate.internal.settings.Keys;
import io.tidegate.internal.settings.Overflow;
import io.tidegate.internal.settings.Wishes;
import io.tidegate.internal.wire.EventFrame;

/**
 * How one feed is served: what its subscriber wished for, within what the publication allows. Immutable.
 *
 * @param limit the most bytes of inline events that may be queued, at both ends together
 * @param bodyLimit the most bytes of blocks that may wait for a lossy subscriber, beyond the newest event's
 */
record Terms(Wishes wishes, long limit, long bodyLimit, Overflow overflow, boolean atLeastOnce) {
    /** The most that a subscriber may have queued, unless the publication sets {@code queue} itself. */
    private static final long DEFAULT_CEILING = 64L << 20;

    /** The part of {@code memory.send} that a stalled lossy subscriber may keep from the publisher. */
    private static final int LOSSY_SHARE = 8;

    static Terms agree(Wishes wishes, AttrList publication) {
        long limit = Math.min(wishes.queue(), publication.find(Keys.QUEUE).orElse(DEFAULT_CEILING));
        boolean asked = wishes.atLeastOnce() || !wishes.group().isEmpty();
        Overflow overflow = asked ? Overflow.BLOCK : wishes.overflow().orElse(publication.get(Keys.OVERFLOW));
        boolean offered = publication.get(Keys.DELIVERY) == Delivery.AT_LEAST_ONCE && overflow == Overflow.BLOCK;
        long bodyLimit = publication.get(Keys.MEMORY_SEND) / LOSSY_SHARE;
        return new Terms(wishes, limit, bodyLimit, overflow, asked || offered);
    }

    boolean isLossless() {
        return overflow == Overflow.BLOCK;
    }

    boolean drops() {
        return overflow == Overflow.DROP_OLDEST || overflow == Overflow.LATEST;
    }

    boolean isGroup() {
        return !wishes.group().isEmpty();
    }

    /** Returns the channel's credit. Only events that have not been sent can be dropped, so a lossy feed keeps some back. */
    long window() {
        return switch (overflow) {
            case BLOCK, DISCONNECT -> limit;
            case DROP_OLDEST -> limit / 2;
            case LATEST -> 0;
        };
    }

    /** Returns how many offers may be open. Each pins the publisher's memory until the subscriber pulls it. */
    int offerLimit() {
        return isLossless() ? EventFrame.OPEN_PULLS_LIMIT : 2;
    }

    /** Returns whether a feed that drops has more waiting than it may. One event always may. */
    boolean overflows(EventQueue waiting) {
        return waiting.count() > 1
                && (overflow == Overflow.LATEST
                        || waiting.bytes() > limit - window()
                        || waiting.bodyBytes() > bodyLimit);
    }
}
