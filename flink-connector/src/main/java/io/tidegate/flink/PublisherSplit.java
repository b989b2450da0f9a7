package io.tidegate.flink;

import io.tidegate.StreamInfo;
import org.apache.flink.api.connector.source.SourceSplit;

/**
 * One publisher's stream, and how far it has been read.
 *
 * @param origin the numbering that the position belongs to: a log's, or a publication's
 * @param contact where it was last seen
 * @param subscriber the name under which a publisher without a log holds the source's place
 * @param start where it begins while it is {@link #UNREAD}, as the attribute of that name says it
 * @param owedAfter the sequence after which a log must have kept every event, while it is {@link #UNREAD}
 * @param position the sequence of the last event that is not to be read, or {@link #UNREAD}
 * @param emitted how many events have entered the job
 * @param ended whether no event followed that one, as the publisher ended the stream or was given up
 */
record PublisherSplit(
        String stream,
        long origin,
        boolean hasLog,
        String contact,
        String subscriber,
        String start,
        long owedAfter,
        long position,
        long emitted,
        boolean ended)
        implements SourceSplit {
    /** The position of a split that begins wherever its {@code start} leads. */
    static final long UNREAD = -1;

    static String idOf(String stream, long origin) {
        return stream + "@" + Long.toHexString(origin);
    }

    /** A source that starts at the earliest is owed all that it finds. Any other is owed at least all that comes later. */
    static long owedAfter(String start, StreamInfo found) {
        return start.equals("earliest") ? found.firstSequence() - 1 : found.lastSequence();
    }

    @Override
    public String splitId() {
        return idOf(stream, origin);
    }

    PublisherSplit at(String contact, long position, long emitted, boolean ended) {
        return new PublisherSplit(
                stream, origin, hasLog, contact, subscriber, start, owedAfter, position, emitted, ended);
    }
}
