package io.tidegate.internal.channel.send;

import io.tidegate.Publication;
import io.tidegate.internal.log.LogPosition;
import io.tidegate.internal.memory.BlockPool;
import io.tidegate.internal.settings.Keys;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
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
            if (stream.mayHoldBodies()) {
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
                .reduce(stream.kept.spareUpTo(), Math::min);
        Map<LargeEvent, Spare> found = new LinkedHashMap<>();
        Predicate<LargeEvent> isSpare = event -> event.sequence <= needed && event.spareBytes(pool) > 0;
        for (OpenOffer offer : stream.looseOffers) {
            if (isSpare.test(offer.event)) {
                found.put(offer.event, spare(stream, offer.event, pool, true));
            }
        }
        ToLongFunction<LargeEvent> take =
                event -> isSpare.test(event) && found.putIfAbsent(event, spare(stream, event, pool, false)) == null
                        ? event.spareBytes(pool)
                        : 0;
        List<OwnLog> lossy = stream.places.all.stream()
                .filter(place -> !place.cursor.isServedInFull())
                .flatMap(place -> Stream.ofNullable(place.cursor.own))
                .toList();
        Stream<Set<LargeEvent>> newest =
                lossy.stream().flatMap(own -> Stream.ofNullable(own.newest)).map(LastValues::bodies);
        Stream.concat(Stream.of(stream.kept.bodies()), newest).forEach(bodies -> {
            long bytes = 0;
            for (Iterator<LargeEvent> oldest = bodies.iterator(); bytes < length && oldest.hasNext(); ) {
                bytes += take.applyAsLong(oldest.next());
            }
        });
        Stream.concat(Stream.of(stream.log), lossy.stream().map(own -> own.log)).forEach(log -> {
            long bytes = 0;
            for (LogPosition<LargeEvent> at = log.start();
                    bytes < length && at.hasNext() && at.sequence() <= needed;
                    at.advance(at.runRecords(), at.runBytes())) {
                LargeEvent event = at.body();
                bytes += event == null ? 0 : take.applyAsLong(event);
            }
        });
        return found.values().stream()
                .sorted(Comparator.comparingLong(spare -> spare.event.sequence))
                .toList();
    }

    private static Spare spare(PublishedStream stream, LargeEvent event, BlockPool pool, boolean offered) {
        return new Spare(stream, event, event.spareBytes(pool), stream.kept.retains(event), offered);
    }

    private static void giveUp(Spare spare, BlockPool pool) {
        PublishedStream stream = spare.stream;
        long sequence = spare.event.sequence;
        stream.change(() -> {
            stream.kept.giveUp(spare.event);
            for (Place place : List.copyOf(stream.places.all)) {
                if (place.index < 0 || place.cursor.isServedInFull()) {
                    continue;
                }
                stream.places.pump(place);
                if (place.index >= 0 && place.cursor.terms.drops()) {
                    place.cursor.giveUp(spare.event);
                    stream.places.pump(place);
                } else if (place.index >= 0 && place.cursor.isPending(sequence)) {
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

    private static long bytes(List<Spare> events) {
        return events.stream().mapToLong(Spare::bytes).sum();
    }
}
