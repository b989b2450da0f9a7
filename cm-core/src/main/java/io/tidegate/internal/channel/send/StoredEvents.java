package io.tidegate.internal.channel.send;

import io.tidegate.FormatException;
import io.tidegate.internal.channel.SubscribeOptions;
import io.tidegate.internal.filter.Filter;
import io.tidegate.internal.settings.Start;
import io.tidegate.internal.store.Disks;
import io.tidegate.internal.store.LogFolder;
import io.tidegate.internal.store.PlacesFile;
import io.tidegate.internal.wire.Messages;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A stream that is kept on disk. Every subscriber reads it from there, and only as far as it is synced, so a replay runs
 * into live events with no merge, and no subscriber makes the publisher wait.
 */
final class StoredEvents implements KeptEvents {
    final LogFolder folder;
    final long identity;
    final StoredPlaces places;
    final LogWriting writing;
    final Replayer replayer;

    private final PublishedStream stream;
    private final long retain;
    /** The last event of earlier publications. */
    private final long inherited;

    StoredEvents(PublishedStream stream, OpenedLog opened, long retain, Disks disks) {
        this.stream = stream;
        this.retain = retain;
        folder = opened.folder();
        identity = opened.writer().identity();
        inherited = opened.writer().lastSequence();
        places = new StoredPlaces(opened.writer().placesAtOpening(), inherited);
        writing = new LogWriting(stream, opened, places, disks);
        replayer = new Replayer(stream, folder, retain, disks.threads());
    }

    long firstKept() {
        return writing.first;
    }

    @Override
    public SendCursor newCursor(DeliveryTerms terms, @Nullable Filter where, Messages.@Nullable Resume resume) {
        String name = StoredPlaces.nameOf(terms);
        ReplayLog.Beginning beginning =
                begin(terms.options(), places.find(name, terms.options().where(), stream.log.endIndex()), resume);
        var own = new ReplayLog(stream, this, terms, where, beginning);
        // Its subscriber must not learn a sequence that a crash could give to another event.
        var cursor = new SendCursor(stream, terms, own, Math.min(beginning.after(), writing.stored));
        own.start(cursor);
        return cursor;
    }

    private ReplayLog.Beginning begin(
            SubscribeOptions options, PlacesFile.@Nullable Position place, Messages.@Nullable Resume resume) {
        Start start = options.start();
        long last = stream.log.endIndex();
        if (resume != null && resume.received() > last) {
            throw new FormatException(
                    "its log " + folder.path() + " ends with event " + last + ", but this subscriber has had event "
                            + resume.received() + "; the log has been replaced by an older copy");
        } else if (resume != null && (resume.after() > 0 || place != null || start.kind() != Start.Kind.TIME)) {
            long after = Math.max(resume.after(), place == null ? 0 : place.handled());
            // Another of this name may have had the place meanwhile.
            return ReplayLog.Beginning.after(after, Math.max(resume.received(), place == null ? 0 : place.sent()));
        } else if (place != null) {
            return ReplayLog.Beginning.after(place.handled(), place.sent());
        }
        // One that was waiting for this publication is owed all of that.
        long live = options.awaited() ? inherited : last;
        return switch (start.kind()) {
            case LATEST -> ReplayLog.Beginning.after(live, 0);
            case EARLIEST -> ReplayLog.Beginning.after(writing.first - 1, 0);
            case SEQUENCE -> ReplayLog.Beginning.after(KeptEvents.before(stream, start), 0);
            case TIME ->
                new ReplayLog.Beginning(0, resume == null ? 0 : resume.received(), OptionalLong.of(start.value()), 0);
            case RETAINED ->
                stream.keys != null && retain > 0
                        ? new ReplayLog.Beginning(writing.first - 1, 0, OptionalLong.empty(), live)
                        : ReplayLog.Beginning.after(Math.max(live - retain, Math.min(live, writing.first - 1)), 0);
        };
    }

    @Override
    public void follow() {
        writing.follow();
    }

    @Override
    public long floor() {
        return writing.floor();
    }

    @Override
    public long roomUntil() {
        return writing.roomUntil();
    }

    @Override
    public long spareUpTo() {
        return writing.floor();
    }

    @Override
    public boolean retains(LargeEvent event) {
        return false;
    }

    @Override
    public void giveUp(LargeEvent event) {
        // It is on disk.
    }

    @Override
    public void close() {
        writing.close();
        replayer.close();
    }
}
