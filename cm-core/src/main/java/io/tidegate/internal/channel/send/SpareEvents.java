package io.tidegate.internal.channel.send;

import io.tidegate.Publication;
import io.tidegate.internal.log.EventLog;
import io.tidegate.internal.log.LogPosition;
import io.tidegate.internal.memory.BlockPool;
import io.tidegate.internal.settings.Keys;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Frees memory that only retention and lossy subscribers hold, when the program is short of it: send memory, or the receive memory of blocks that are passed on. It runs in the
 * loop.
 *
 * <p>Events that merely wait go first, oldest first. Then offers are withdrawn, newest first, so that a slow subscriber
 * still gets the event that it is furthest with.
 */
final class SpareEvents {
    private static final Logger LOG = LoggerFactory.getLogger(Publication.class);

    private record Spare(PublishedStream stream, LargeEvent event, long bytes, boolean retained, boolean offered) {}

    private SpareEvents() {}

    static void free(Collection<PublishedStream> streams, BlockPool pool, long length) {
        // A block may be in several events, so giving some up may free less than it seemed.
        boolean freed = true;
        while (freed && pool.shortage(length) > 0) {
            long before = pool.shortage(length);
            List<Spare> chosen = choose(streams, pool, length);
            chosen.stream().takeWhile(unused -> pool.shortage(length) > 0).forEach(spare -> giveUp(spare, pool));
            freed = !chosen.isEmpty()
                    && (pool.shortage(length) < before || chosen.stream().noneMatch(Spare::retained));
        }
    }

    /** Returns what to give up, in order; or nothing if that would not be enough. */
    private static List<Spare> choose(Collection<PublishedStream> streams, BlockPool pool, long length) {
        List<List<Spare>> byStream = new ArrayList<>();
        boolean othersWillFree = false;
        for (PublishedStream stream : streams) {
            if (stream.log.endBodyBytes() > 0) {
                byStream.add(stream.read(() -> list(stream, pool, length)));
                othersWillFree |= stream.read(() -> stream.places.all.stream()
                        .anyMatch(place -> place.isLossless() && place.cursor.keptBodyBytes() > 0));
            }
        }
        // A small retained event is not sacrificed to a large stream that only has to wait its turn.
        boolean sparesSmall = othersWillFree;
        List<Spare> spare = byStream.stream()
                .sorted(Comparator.comparingLong(SpareEvents::bytes).reversed())
                .flatMap(list -> list.stream().filter(one -> !(one.retained && sparesSmall && bytes(list) < length)))
                .sorted(Comparator.comparingLong(one -> one.offered ? Long.MAX_VALUE - one.event.sequence : 0))
                .toList();
        return bytes(spare) >= pool.shortage(length) ? spare : List.of();
    }

    /** Lists a stream's spare offers, and enough of its oldest spare events for a block of this length. */
    private static List<Spare> list(PublishedStream stream, BlockPool pool, long length) {
        stream.trim();
        long needed = stream.places.all.stream()
                .filter(Place::isLossless)
                .mapToLong(place -> place.cursor.streamFloor())
                .min()
                .orElse(Long.MAX_VALUE);
        Map<Long, Spare> found = new TreeMap<>();
        Predicate<LargeEvent> isSpare = event -> event.sequence <= needed && event.spareBytes(pool) > 0;
        for (OpenOffer offer : stream.looseOffers) {
            if (isSpare.test(offer.event)) {
                found.put(
                        offer.event.sequence,
                        new Spare(
                                stream,
                                offer.event,
                                offer.event.spareBytes(pool),
                                isRetained(stream, offer.event),
                                true));
            }
        }
        Stream<EventLog<LargeEvent>> filtered = stream.places.all.stream()
                .filter(place -> !place.isLossless())
                .flatMap(place -> Stream.ofNullable(place.cursor.filter))
                .map(filter -> filter.log);
        Stream.concat(Stream.of(stream.log), filtered).forEach(log -> {
            long bytes = 0;
            for (LogPosition<LargeEvent> at = log.start();
                    bytes < length && at.hasNext() && at.sequence() <= needed;
                    at.advance(at.runRecords(), at.runBytes())) {
                LargeEvent event = at.body();
                if (event != null && isSpare.test(event) && !found.containsKey(event.sequence)) {
                    found.put(
                            event.sequence,
                            new Spare(stream, event, event.spareBytes(pool), isRetained(stream, event), false));
                    bytes += event.spareBytes(pool);
                }
            }
        });
        return List.copyOf(found.values());
    }

    private static void giveUp(Spare spare, BlockPool pool) {
        PublishedStream stream = spare.stream;
        long sequence = spare.event.sequence;
        stream.change(() -> {
            stream.retained.skipTo(sequence);
            for (Place place : List.copyOf(stream.places.all)) {
                if (!place.isLossless()) {
                    stream.places.pump(place);
                }
                if (place.index >= 0 && place.cursor.terms.drops()) {
                    place.cursor.dropThrough(sequence);
                    stream.places.pump(place);
                } else if (place.index >= 0 && !place.isLossless() && place.cursor.isPending(sequence)) {
                    stream.places.departures.cutOff(place);
                }
            }
            stream.looseOffers.stream()
                    .filter(offer -> offer.event.sequence == sequence)
                    .toList()
                    .forEach(OpenOffer::withdraw);
            stream.trim();
        });
        if (spare.retained && !stream.retainsFewer) {
            stream.retainsFewer = true;
            LOG.warn(
                    "stream {} retains fewer events than retain={}, as they do not fit in {}",
                    stream.name,
                    stream.settings.get(Keys.RETAIN),
                    pool.setting());
        }
    }

    private static boolean isRetained(PublishedStream stream, LargeEvent event) {
        return event.sequence > stream.retainedFrom();
    }

    private static long bytes(List<Spare> events) {
        return events.stream().mapToLong(Spare::bytes).sum();
    }
}
