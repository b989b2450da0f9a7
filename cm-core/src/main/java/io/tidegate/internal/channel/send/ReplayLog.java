package io.tidegate.internal.channel.send;

import io.tidegate.TidegateException;
import io.tidegate.internal.filter.Filter;
import io.tidegate.internal.log.EventRecord;
import io.tidegate.internal.log.Gaps;
import io.tidegate.internal.log.LogPosition;
import io.tidegate.internal.memory.BlockPool;
import io.tidegate.internal.settings.Start;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * What one subscriber has been read of a log on disk. Its {@link ReplayReader} fills it, on the replayer's thread, which
 * takes the cursor lock for that.
 */
final class ReplayLog extends OwnLog {
    /** How much of its blocks a subscriber that is served in full may keep in memory, beyond those that it has taken. */
    private static final long BODY_BYTES_AHEAD = 32L << 20;

    /**
     * Where it begins.
     *
     * @param repeats events up to this one may have been delivered before
     * @param time if set, events before that are passed over
     * @param lastValues of the events up to this one, only the last of each key are wanted
     */
    record Beginning(long after, long repeats, OptionalLong time, long lastValues) {
        static Beginning after(long sequence, long repeats) {
            return new Beginning(sequence, repeats, OptionalLong.empty(), 0);
        }
    }

    final StoredEvents store;
    final ReplayReader reader;

    private final Beginning beginning;
    private final String placeName;
    /** Up to this event even a lossy subscriber is served in full, as it has asked for a replay. */
    final long replayedTo;

    private @Nullable SendCursor cursor;
    /** The change of the stored places that has to be saved before anything is read; or -1 until it knows where it is. */
    private long awaitedChange = -1;

    private long scanned;
    /** How many of the events up to the last values it has yet to take in, as far as is known. */
    private long valuesLeft;

    private boolean served;
    private boolean atEnd;
    private Gaps lastGaps = Gaps.NONE;
    private @Nullable TidegateException failure;
    private boolean givenUp;

    @SuppressWarnings("NullAway") // the reader keeps it, and calls it only once it has been started
    ReplayLog(
            PublishedStream stream,
            StoredEvents store,
            DeliveryTerms terms,
            @Nullable Filter where,
            Beginning beginning) {
        super(stream, terms, where, Gaps.NONE);
        this.store = store;
        this.beginning = beginning;
        placeName = StoredPlaces.nameOf(terms);
        Start.Kind start = terms.options().start().kind();
        replayedTo = start == Start.Kind.RETAINED || start == Start.Kind.LATEST || newest != null
                ? 0
                : stream.log.endIndex();
        scanned = beginning.after;
        valuesLeft = beginning.lastValues > beginning.after ? 1 : 0;
        reader = new ReplayReader(this, beginning);
    }

    void start(SendCursor own) {
        cursor = own;
        if (beginning.time.isEmpty()) {
            located(beginning.after);
        }
    }

    /** Its place is not to be stored any longer. */
    void giveUpPlace() {
        givenUp = true;
    }

    boolean hasStoredPlace() {
        return !placeName.isEmpty();
    }

    @Override
    void fill(boolean isServed) {
        served = isServed;
        if (wantsMore()) {
            store.replayer.request(this);
        }
    }

    @Override
    long scanned() {
        return scanned;
    }

    @Override
    long unscanned() {
        long last = store.writing.failure != null ? store.writing.stored : stream.log.endIndex();
        return valuesLeft + Math.max(0, last - Math.max(scanned, beginning.lastValues));
    }

    @Override
    boolean isExhausted() {
        return unscanned() == 0 && (atEnd || !stream.isFinished());
    }

    @Override
    @Nullable
    LogPosition<LargeEvent> scan() {
        return null;
    }

    @Override
    Gaps lastGaps() {
        return lastGaps;
    }

    @Override
    @Nullable
    TidegateException failure() {
        return failure != null ? failure : store.places.failureOf(awaitedChange);
    }

    @Override
    void close() {
        if (hasStoredPlace() && !closed) {
            store.places.leave(placeName, Math.max(scanned, beginning.repeats), givenUp);
        }
        super.close();
        store.replayer.request(this);
    }

    // For the replayer, which holds the cursor lock.

    boolean wantsMore() {
        LogWriting writing = store.writing;

        boolean news = Math.max(scanned + 1, valuesLeft > 0 ? beginning.lastValues : 0) <= writing.stored
                || (writing.complete && !atEnd);
        boolean able =
                served && !closed && failure == null && store.places.isSaved(awaitedChange) && !reader.waitsForMemory;
        return news && able && log.appendedOffset() < roomUntil && (log.endBodyBytes() == 0 || hasRoomForBlocks());
    }

    /** It is known after which event it begins. */
    void located(long after) {
        scanned = Math.max(scanned, after);
        awaitedChange = 0;
        if (hasStoredPlace() && !closed) {
            awaitedChange = store.places.take(placeName, cursor(), after);
            store.writing.savePlacesNow();
        }
    }

    /** Takes records that follow one another with no gap. */
    void addRun(ByteBuffer page, int from, int bytes, int records, Gaps gaps) {
        if (newest == null) {
            log.setGaps(gaps);
            log.claim(bytes).put(log.claimedAt(), page, from, bytes);
            log.commit(records, bytes, bytes);
            return;
        }
        for (int at = from; at < from + bytes; at += EventRecord.room(page.getLong(at))) {
            add(page, at, null, gaps);
        }
    }

    /** Says how far the reader has come, and sends what that has brought. */
    void advanced(long upTo, long values, Gaps gaps, boolean end) {
        scanned = upTo;
        valuesLeft = values;
        lastGaps = gaps;
        atEnd = end;
        pump();
    }

    /** So many events before a sequence were deleted before they could be read. */
    void overtaken(long count, long before) {
        cursor().account.dropped += count;
        Place place = cursor().place;
        if (place != null && place.isLossless() && hasStoredPlace()) {
            var why = new TidegateException(count + " events of stream " + stream.name + " were deleted before "
                    + place.who + " had them (log.keep)");
            stream.failures.add(before - count, why, false);
        }
    }

    void failed(TidegateException why) {
        failure = why;
        pump();
    }

    void pump() {
        Place place = cursor().place;
        if (place != null) {
            stream.places.pump(place);
        }
    }

    /** One that has taken all gets one more. Reading further ahead stops early, so that stalled ones leave room for the others. */
    private boolean hasRoomForBlocks() {
        SendCursor own = cursor();
        BlockPool pool = stream.memory.replayPool();
        return !own.isServedInFull()
                || own.isWaitedFor()
                || (own.keptBodyBytes() < Math.min(BODY_BYTES_AHEAD, own.terms.bodyLimit())
                        && pool.reserved() < pool.cap() / 2);
    }

    private SendCursor cursor() {
        return Objects.requireNonNull(cursor);
    }
}
