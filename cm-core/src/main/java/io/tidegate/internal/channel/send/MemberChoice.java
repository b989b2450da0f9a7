package io.tidegate.internal.channel.send;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the member of a group that gets the next event: the one with the least in hand, equals in turn. Where events
 * have keys, it is the one that has that key in hand, if any has, so each key is in order and with one member at a time,
 * whoever comes and goes. The cursor lock guards it.
 */
final class MemberChoice {
    private final Map<Object, Holder> holders = new HashMap<>();
    /** The keys of each member's unhandled events, in order. */
    private final Map<OutChannel, ArrayDeque<Object>> hands = new HashMap<>();

    private int nextMember;

    private static final class Holder {
        final OutChannel member;
        int events;

        Holder(OutChannel member) {
            this.member = member;
        }
    }

    /** Returns the member that can take an event, which has this key if it has one; or null if the event has to wait. */
    @Nullable
    OutChannel choose(List<OutChannel> members, @Nullable Object key) {
        Holder holder = key == null ? null : holders.get(key);
        if (holder != null) {
            return holder.member.isReady() ? holder.member : null;
        }
        OutChannel best = null;
        for (int i = 0; i < members.size(); i++) {
            OutChannel member = members.get((nextMember + i) % members.size());
            if (member.isReady() && (best == null || member.untaken() < best.untaken())) {
                best = member;
            }
        }
        nextMember = best == null ? nextMember : (nextMember + 1) % members.size();
        return best;
    }

    void sent(OutChannel member, Object key) {
        holders.computeIfAbsent(key, unused -> new Holder(member)).events++;
        hands.computeIfAbsent(member, unused -> new ArrayDeque<>()).add(key);
    }

    /** A member has handled its oldest events. */
    void finished(OutChannel member, long count) {
        ArrayDeque<Object> hand = hands.get(member);
        for (long i = 0; hand != null && i < count && !hand.isEmpty(); i++) {
            holders.computeIfPresent(hand.remove(), (unused, holder) -> --holder.events == 0 ? null : holder);
        }
    }

    void gone(OutChannel member) {
        finished(member, Long.MAX_VALUE);
        hands.remove(member);
    }
}
