package io.tidegate.internal.channel.send;

import io.tidegate.FormatException;
import io.tidegate.SubscriberStatistics;
import io.tidegate.TidegateException;
import io.tidegate.internal.channel.SubscribeOptions;
import io.tidegate.internal.statistics.Figures;
import io.tidegate.internal.store.PlacesFile;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The places of a log's named subscribers and groups, which last while nobody has them and while nothing runs. The cursor
 * lock guards it.
 */
final class StoredPlaces {
    private static final int LIMIT = 1 << 16;
    private static final String GROUP = "group ";

    /** As they are to be saved. While somebody has a place, any event may have been sent to it. */
    private final Map<String, PlacesFile.Position> positions = new LinkedHashMap<>();

    private final Map<String, SendCursor> taken = new HashMap<>();
    /** Counts the changes that have to be saved, and says up to which they are. */
    private long changes;

    private long saved;
    private long awaited;
    /** Why the last saving failed, unless somebody has taken a place since. */
    private @Nullable TidegateException failure;

    /** A place may name an event that a crash has cut off. */
    StoredPlaces(Map<String, PlacesFile.Position> stored, long last) {
        stored.forEach((name, was) -> positions.put(
                name,
                new PlacesFile.Position(Math.min(was.handled(), last), Math.min(was.sent(), last), was.filter())));
        changes = stored.values().stream().anyMatch(was -> was.handled() > last || was.sent() > last) ? 1 : 0;
        awaited = changes;
    }

    /** Returns the name under which a subscriber's place is stored, or nothing if it is not. */
    static String nameOf(DeliveryTerms terms) {
        SubscribeOptions options = terms.options();
        return options.isGroup() ? GROUP + options.group() : terms.atLeastOnce() ? options.name() : "";
    }

    /** Throws {@link FormatException} if a subscriber with this filter may not have the place. */
    PlacesFile.@Nullable Position find(String name, String where, long last) {
        PlacesFile.Position place = positions.get(name);
        if (place == null && !name.isEmpty() && positions.size() >= LIMIT) {
            throw new FormatException("its log has " + LIMIT + " named places already; unsubscribe some");
        } else if (place != null && place.handled() < last && place.filter() != PlacesFile.Position.filterOf(where)) {
            throw new FormatException(
                    "events are waiting in its log for " + (name.startsWith(GROUP) ? "" : "subscriber ") + name
                            + ", which had " + (place.filter() == 0 ? "no" : "another")
                            + " where expression; take them with the same, or use another name");
        }
        return place;
    }

    /** Gives a place to a cursor, and returns the change that must be saved before that sends anything. */
    long take(String name, SendCursor cursor, long handled) {
        taken.put(name, cursor);
        positions.put(
                name,
                new PlacesFile.Position(
                        handled,
                        Long.MAX_VALUE,
                        PlacesFile.Position.filterOf(cursor.terms.options().where())));
        failure = null;
        awaited = ++changes;
        return changes;
    }

    /** Its cursor is about to be closed. */
    void leave(String name, long sent, boolean forGood) {
        SendCursor cursor = taken.remove(name);
        if (forGood) {
            positions.remove(name);
            changes++;
        } else if (cursor != null) {
            positions.put(name, reached(name, cursor, sent));
            changes++;
        }
    }

    /** Notes how far their subscribers have come, and returns whether anything is unsaved. */
    boolean update() {
        taken.forEach((name, cursor) -> {
            PlacesFile.Position now = reached(name, cursor, Long.MAX_VALUE);
            changes += now.equals(positions.put(name, now)) ? 0 : 1;
        });
        return changes > saved;
    }

    /** Returns whether the saving cannot wait for its time. */
    boolean isUrgent() {
        return awaited > saved && failure == null;
    }

    boolean isSaved(long change) {
        return change <= saved;
    }

    long changes() {
        return changes;
    }

    Map<String, PlacesFile.Position> copy() {
        return new LinkedHashMap<>(positions);
    }

    void saved(long change) {
        saved = Math.max(saved, change);
    }

    void notSaved(long change, TidegateException why) {
        failure = change >= awaited ? why : failure;
    }

    /** Returns why a change has not been saved, if it has been tried. Serving its place could then hide repeats. */
    @Nullable
    TidegateException failureOf(long change) {
        return isSaved(change) ? null : failure;
    }

    /** Returns the accounts of the places that nobody has. */
    Stream<SubscriberStatistics> statistics(long last) {
        return positions.entrySet().stream()
                .filter(place -> !taken.containsKey(place.getKey()))
                .map(place -> Figures.SubscriberRow.absent(
                        place.getKey(), last - place.getValue().handled()));
    }

    private PlacesFile.Position reached(String name, SendCursor cursor, long sent) {
        PlacesFile.Position was = Objects.requireNonNull(positions.get(name));
        return new PlacesFile.Position(Math.max(cursor.firstUnhandled() - 1, was.handled()), sent, was.filter());
    }
}
