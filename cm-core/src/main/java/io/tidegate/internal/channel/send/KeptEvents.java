package io.tidegate.internal.channel.send;

import io.tidegate.FormatException;
import io.tidegate.internal.filter.Filter;
import io.tidegate.internal.settings.Start;
import io.tidegate.internal.wire.Messages;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a publication keeps for subscribers that come later. The cursor lock guards it. */
sealed interface KeptEvents permits RecentEvents, KeyedEvents, StoredEvents {
    /**
     * Makes the cursor of a new place.
     *
     * @param resume set if its subscriber had this stream before a break
     * @throws FormatException if the subscriber's {@code start} cannot be served
     */
    SendCursor newCursor(DeliveryTerms terms, @Nullable Filter where, Messages.@Nullable Resume resume);

    /** Takes note of what has been appended. */
    default void follow() {}

    /** Returns the first index that it needs of the stream's log, and lets go of all before. */
    long floor();

    /** Returns the offset of the stream's log below which it has room. */
    default long roomUntil() {
        return Long.MAX_VALUE;
    }

    /** Returns the sequence up to which it could give up events. */
    default long spareUpTo() {
        return Long.MAX_VALUE;
    }

    /** Returns the bodies that it keeps outside the stream's log, oldest first. */
    default Set<LargeEvent> bodies() {
        return Set.of();
    }

    boolean retains(LargeEvent event);

    /** Keeps an event no longer, as its memory is needed. */
    void giveUp(LargeEvent event);

    /** Nobody can come any more. */
    void close();

    /** Returns the sequence after which a subscriber of a stream with no log asks to begin, or -1 if it leaves that open. */
    static long askedAfter(PublishedStream stream, Start start, Messages.@Nullable Resume resume) {
        if (resume != null) {
            return Math.min(resume.after(), stream.log.endIndex());
        }
        return switch (start.kind()) {
            case RETAINED, EARLIEST -> -1;
            case LATEST -> stream.log.endIndex();
            case SEQUENCE -> before(stream, start);
            case TIME ->
                throw new FormatException(
                        "start=" + start + " needs a publication with a log, as no other knows its events' times");
        };
    }

    /** Returns the sequence before a {@code start} that is one. */
    static long before(PublishedStream stream, Start start) {
        long last = stream.log.endIndex();
        if (start.value() > last + 1) {
            throw new FormatException("start=" + start + " lies beyond its next event, which is " + (last + 1));
        }
        return start.value() - 1;
    }
}
