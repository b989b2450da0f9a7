package io.tidegate.internal.channel.send;

import io.tidegate.internal.channel.SubscribeOptions;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the place that a subscriber may have, and what it has missed if that is gone, in constant time. The cursor lock
 * guards it.
 */
final class PlaceIndex {
    /** How many places that were given up are remembered. */
    private static final int REMEMBERED = 4096;

    private final Map<Object, Place> byKey = new HashMap<>();

    /** The vacant places that a stranger who dials in may take over. */
    private final Map<Kind, Set<Place>> open = new HashMap<>();

    /** For each place that was given up: the events lost with it, less the stream's count at the time. */
    private final Map<Object, Long> lost = new LinkedHashMap<>();

    private record Group(String name) {}

    private record Named(String name) {}

    private record Unnamed(long identity, @Nullable DialledSubscriber dialled) {}

    private record Kind(String where, boolean closed) {}

    static Object keyOf(SubscribeOptions options, @Nullable DialledSubscriber dialled) {
        if (options.isGroup()) {
            return new Group(options.group());
        }
        return options.name().isEmpty() ? new Unnamed(options.identity(), dialled) : new Named(options.name());
    }

    @Nullable
    Place own(Object key) {
        return byKey.get(key);
    }

    /** Returns a vacant place with no name that a subscriber with none may take over. */
    @Nullable
    Place toTakeOver(Object key, DeliveryTerms terms, @Nullable DialledSubscriber dialled) {
        if (!(key instanceof Unnamed)) {
            return null;
        } else if (dialled != null) {
            return dialled.places.stream()
                    .filter(place -> place.key instanceof Unnamed
                            && place.cursor.channels.isEmpty()
                            && terms.continues(place.cursor.terms))
                    .findFirst()
                    .orElse(null);
        }
        // One that was lost may be on its way back, so a subscriber has to ask for what that one is owed.
        Set<Place> found =
                terms.atLeastOnce() ? open.get(new Kind(terms.options().where(), true)) : null;
        if (found == null && terms.options().atLeastOnce()) {
            found = open.get(new Kind(terms.options().where(), false));
        }
        return found == null ? null : found.iterator().next();
    }

    /** The place belongs to the subscriber with this key. */
    void occupy(Place place, Object key) {
        remove(place);
        place.key = key;
        byKey.put(key, place);
    }

    void vacate(Place place, Place.Vacancy vacancy) {
        if (place.key instanceof Unnamed && place.dialled.isEmpty()) {
            open.computeIfAbsent(kindOf(place, vacancy.closed()), unused -> new LinkedHashSet<>())
                    .add(place);
        }
    }

    void remove(Place place) {
        byKey.remove(place.key, place);
        for (boolean closed : new boolean[] {false, true}) {
            open.computeIfPresent(
                    kindOf(place, closed),
                    (unused, places) -> places.remove(place) && places.isEmpty() ? null : places);
        }
    }

    /** Remembers that a place was given up with so many events unhandled, when the stream had so many in all. */
    void rememberLoss(Place place, long count, long submitted) {
        Object key = lossKey(place.key, place.cursor.terms);
        if (key != null) {
            lost.merge(key, count - submitted, Math::max);
        }
        if (lost.size() > REMEMBERED) {
            lost.remove(lost.keySet().iterator().next());
        }
    }

    /** Returns, once, how many events a newcomer that starts after a sequence has missed by coming too late. */
    long takeLoss(Object key, DeliveryTerms terms, long after) {
        Long offset = lost.remove(lossKey(key, terms));
        return offset == null ? 0 : Math.max(0, offset + after);
    }

    private static @Nullable Object lossKey(Object key, DeliveryTerms terms) {
        if (key instanceof Unnamed) {
            return terms.atLeastOnce() ? new Kind(terms.options().where(), false) : null;
        }
        return key;
    }

    private static Kind kindOf(Place place, boolean closed) {
        return new Kind(place.cursor.terms.options().where(), closed);
    }
}
