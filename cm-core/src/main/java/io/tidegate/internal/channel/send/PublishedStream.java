package io.tidegate.internal.channel.send;

import io.tidegate.ClosedException;
import io.tidegate.Contact;
import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.FormatException;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.channel.ChannelHost;
import io.tidegate.internal.channel.SubscribeOptions;
import io.tidegate.internal.format.KeyField;
import io.tidegate.internal.log.EventLog;
import io.tidegate.internal.log.EventRecord;
import io.tidegate.internal.log.Gaps;
import io.tidegate.internal.loop.Handles;
import io.tidegate.internal.loop.Job;
import io.tidegate.internal.loop.Signal;
import io.tidegate.internal.loop.SpinLock;
import io.tidegate.internal.settings.Keys;
import io.tidegate.internal.task.FailureLog;
import io.tidegate.internal.wire.WireFormat;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The state of one publication, whatever its event type: its log, and the places that follow that.
 *
 * <p>The holder of the <i>submit lock</i>, which is the client's, appends to the logs. All else is guarded by the <i>cursor
 * lock</i>, which is here. The loop and the publication's waits take that; a submitter tries to, unless it is far ahead. Its holder may take
 * a connection's write lock, and never waits, logs or runs the program's code.
 */
public final class PublishedStream {
    private static final VarHandle PUMPED_OFFSET = Handles.find(MethodHandles.lookup(), "pumpedOffset", long.class);

    /** With no subscriber there is no link to ask. */
    private static final int NO_LINK_LIMIT = 64 * 1024;

    /** Only a cursor's holder drops and trims, so a submitter waits for a descheduled one once it is this far ahead. */
    private static final int UNPUMPED_BYTES = 128 * 1024;

    public final String name;
    public final AttrList settings;
    public final EventLog<LargeEvent> log;
    public final Signal changed = new Signal();
    public final WireFormat.Own formats;
    public final SendMemory memory;
    public final PublicationStatus status = new PublicationStatus(this);

    /** The format of every event, unless each has its own. */
    public final @Nullable WireFormat fixedFormat;

    /** Whether a newcomer has missed all that is no longer retained. It is set before the stream is published. */
    public boolean isOwedFromStart;

    final ChannelHost host;
    final Class<?> type;
    final PublishedStreams registry;
    /** Tells it from every other publication, also from those on the same log. */
    final long identity = SubscribeOptions.newIdentity();

    final KeptEvents kept;
    /** The same, if they are on disk. */
    final @Nullable StoredEvents store;
    /** Set if its events have keys. */
    final @Nullable EventKeys keys;

    final PublicationFailures failures = new PublicationFailures(this::reviewSoon);
    final Places places = new Places(this);
    final Map<Contact, DialledSubscriber> dialled = new LinkedHashMap<>();

    /** The open offers of lossy subscribers, also of those that have gone. */
    final Set<OpenOffer> looseOffers = new LinkedHashSet<>();

    /** The loop's: the standing requests that match, and whose subscribers have not shown that they know of it. */
    final Set<StandingRequest> unseenBy = new HashSet<>();

    boolean ended;
    boolean closed;

    /** The totals of the whole stream, once it is finished. */
    Gaps lastGaps = Gaps.NONE;

    volatile @Nullable WireFormat latestFormat;

    /** The loop's: whether it has been said that retained events gave way. */
    boolean retainsFewer;

    private final SpinLock lock = new SpinLock();
    private final boolean keepsEvents;
    private final Job review = new Job(this::reviewAndLog);
    private final Job pumpAll = new Job(() -> change(this::pumpAll, false));
    private int filters;
    private @Nullable CompletableFuture<@Nullable Void> room;

    // What a submitter reads without the cursor lock.
    private volatile long roomUntil = Long.MAX_VALUE;
    private volatile long plainRoomUntil = Long.MAX_VALUE;
    private volatile int inlineLimit = NO_LINK_LIMIT;
    private volatile int filterVersion;

    private volatile long pumpedOffset;

    /** Whether {@link #checkAdmits} would throw. */
    private volatile boolean barred;

    /** Opens its log, if it has one, which blocks on the disk. */
    @SuppressWarnings("NullAway") // its parts keep it, and call it only once it is published
    PublishedStream(PublishedStreams registry, String name, Class<?> type, AttrList settings) {
        this.registry = registry;
        this.name = name;
        this.type = type;
        this.settings = settings;
        host = registry.host;
        memory = registry.memory;
        formats = registry.formats;
        fixedFormat = type == DynamicEvent.class ? null : formatOf(Format.of(type));
        latestFormat = fixedFormat;
        keys = settings.get(Keys.KEY).isEmpty() ? null : new EventKeys(formats, settings.get(Keys.KEY));
        long retain = settings.get(Keys.RETAIN);
        OpenedLog opened = OpenedLog.open(registry.disks, name, settings);
        log = new EventLog<>(
                host.pages(), opened == null ? 0 : opened.writer().lastSequence(), Gaps.NONE, LargeEvent::release);
        store = opened == null ? null : new StoredEvents(this, opened, retain, registry.disks);
        kept = store != null
                ? store
                : keys != null && retain > 0 ? new KeyedEvents(this, keys, retain) : new RecentEvents(this, retain);
        keepsEvents = store != null || retain > 0;
        if (retain > 0) {
            registry.mayGiveWay = true;
        }
        measure();
    }

    // For a submitter.

    /** Returns the format of an event, and throws {@link FormatException} if that lacks the stream's key. */
    public WireFormat formatOf(Format format) {
        String key = settings.get(Keys.KEY);
        if (!key.isEmpty()) {
            KeyField.check(format, key, name);
        }
        return formats.of(format);
    }

    /** Returns whether an event may be appended to the stream's log with no more ado. Needs the submit lock. */
    public boolean admitsPlainEvent() {
        return log.appendedOffset() < plainRoomUntil;
    }

    /** Returns within how many bytes further such events may start. Needs the submit lock. */
    public long plainRoom() {
        return Math.max(plainRoomUntil, 0) - log.appendedOffset();
    }

    /** Returns whether the subscribers that follow the stream's log have room. */
    public boolean hasRoom() {
        return log.endOffset() < roomUntil;
    }

    /** Throws unless events may be submitted. The loss of one subscriber among several is thrown once. */
    public void checkAdmits() {
        if (barred) {
            change(() -> {
                checkUnfinished();
                DialledSubscriber gone = barringLoss();
                if (gone != null) {
                    TidegateException loss = gone.takeLoss();
                    reconsider();
                    throw FailureLog.rethrown(loss, 0);
                }
            });
        }
    }

    /** Throws if the stream is ended or closed. Needs either lock. */
    public void checkUnfinished() {
        checkStoring();
        checkOpen();
        if (ended) {
            throw new IllegalStateException("stream " + name + " has been ended");
        }
    }

    public boolean takesEvents() {
        return !read(this::isFinished);
    }

    /** Returns the largest event that every subscriber takes inline. */
    public int inlineLimit() {
        return inlineLimit;
    }

    /** Returns a number that changes whenever {@link #filters} does. */
    public int filterVersion() {
        return filterVersion;
    }

    public List<FilteredLog> filters() {
        return read(() -> places.all.stream()
                .flatMap(place -> place.cursor.own instanceof FilteredLog own && own.mayGoLive()
                        ? Stream.of(own)
                        : Stream.empty())
                .toList());
    }

    /** Appends an event to the stream's log. Needs the submit lock. */
    public void append(ByteBuffer record, WireFormat format, @Nullable LargeEvent large) {
        long sequence = log.appendedCount() + 1;
        EventRecord.putSequence(record, 0, sequence);
        if (large != null) {
            large.sequence = sequence;
            large.move(null, LargeEvent.Hold.LOOSE);
        }
        if (latestFormat != format) {
            latestFormat = format;
        }
        append(log, record, 0, large);
    }

    /**
     * Numbers an event that every filter has rejected, without its being encoded, and returns true; unless anybody could still come to read it. Needs the submit lock.
     */
    public boolean appendUnread(int version, WireFormat format) {
        lock.lock();
        try {
            boolean unread = !keepsEvents && version == filterVersion && filters == places.all.size();
            if (unread) {
                ByteBuffer page = log.claim(EventRecord.HEADER);
                EventRecord.putSequence(page, log.claimedAt(), log.appendedCount() + 1);
                log.commit(
                        1,
                        EventRecord.finish(page, log.claimedAt(), EventRecord.word(EventRecord.HEADER, 0, format.id)),
                        0);
                latestFormat = format;
            }
            return unread;
        } finally {
            lock.unlock();
        }
    }

    /** Brings the limits that submitters read up to date, which otherwise waits for the loop. */
    public void remeasure() {
        lock.lock();
        try {
            measure();
        } finally {
            lock.unlock();
        }
    }

    /** Sends what has been appended: now if the cursors are free, or else through the loop. */
    public void flush() {
        if (log.endOffset() - pumpedOffset > UNPUMPED_BYTES) {
            lock.lock();
        } else if (!lock.tryLock()) {
            host.loop().schedule(pumpAll);
            return;
        }
        try {
            pumpAll();
        } finally {
            unlock();
        }
    }

    /** Takes no more events, and tells the subscribers so once they have the rest. Needs the submit lock. */
    public void finish(boolean end) {
        change(() -> {
            if (end && !ended) {
                checkStoring();
                checkOpen();
            }
            lastGaps = isFinished() ? lastGaps : log.gaps();
            ended |= end;
            closed |= !end;
            reconsider();
            pumpAll();
        });
        changed.raise();
    }

    // For the publication's other calls, on any thread.

    public CompletableFuture<@Nullable Void> whenRoom() {
        CompletableFuture<@Nullable Void> future = read(() -> {
            room = room != null ? room : new CompletableFuture<>();
            return room.copy();
        });
        reviewSoon();
        return future;
    }

    /** Invites whoever subscribes at a contact, unless somebody there has. */
    public DialledSubscriber connect(Contact contact) {
        return read(() -> {
            checkOpen();
            DialledSubscriber subscriber =
                    dialled.computeIfAbsent(contact, unused -> new DialledSubscriber(this, contact));
            subscriber.connect();
            return subscriber;
        });
    }

    /** Closes the log of a stream that could not be published. */
    public void discard() {
        change(kept::close, false);
    }

    // For the loop.

    /** Lets go of whoever subscribed at a contact, and returns whether it had been dialled. */
    public boolean disconnect(Contact contact) {
        assert host.loop().inLoop();
        DialledSubscriber gone = read(() -> dialled.remove(contact));
        if (gone != null) {
            gone.dismiss();
        }
        return gone != null;
    }

    /** Gives up on whoever does not have everything, and frees the log. It has been closed. */
    public void release(String when) {
        assert host.loop().inLoop();
        change(() -> {
            // One that has everything stays until it closes, for a wait on its handlers.
            places.all.stream()
                    .filter(place -> place.cursor.channels.isEmpty() || !place.cursor.isSettled())
                    .toList()
                    .forEach(place -> places.departures.abort(place, when));
            List.copyOf(looseOffers).forEach(OpenOffer::withdraw);
            kept.close();
            log.trimTo(kept.floor());
        });
        read(() -> List.copyOf(dialled.values())).forEach(DialledSubscriber::withdraw);
        registry.forget(this);
    }

    /** Returns the number by which subscribers that dial know its numbering. */
    long origin() {
        return store != null ? store.identity : identity;
    }

    /** Returns the last sequence that a peer may learn of: not one that a crash could give to another event. */
    long lastVisible() {
        return read(() -> store != null ? store.writing.stored : log.endIndex());
    }

    void pump(Place place) {
        change(() -> places.pump(place));
    }

    /** Appends to this or a filter's log. Blocks that may go inline count against {@code queue} with their size. */
    void append(EventLog<LargeEvent> to, ByteBuffer record, int at, @Nullable LargeEvent large) {
        long bytes = large == null ? 0 : large.body.length();
        to.append(record, at, large, bytes, Math.max(EventLog.BODY_CHARGE, bytes <= inlineLimit ? (int) bytes : 0));
    }

    // The lock.

    /** Makes a change under the lock. The loop then works out what follows from it, and wakes those who wait. */
    void change(Runnable change) {
        change(change, true);
    }

    <R> R read(Supplier<R> reading) {
        lock.lock();
        try {
            return reading.get();
        } finally {
            unlock();
        }
    }

    void lock() {
        lock.lock();
    }

    void unlock() {
        lock.unlock();
    }

    void reviewSoon() {
        host.loop().schedule(review);
    }

    /** A review looks at every cursor. Without it, the caller must wake whoever waits. */
    void change(Runnable change, boolean reviewed) {
        lock.lock();
        try {
            change.run();
        } finally {
            unlock();
            if (reviewed) {
                reviewSoon();
            }
        }
    }

    // The rest needs the lock.

    boolean isFinished() {
        return ended || closed;
    }

    void checkOpen() {
        if (closed) {
            throw new ClosedException("the publication of stream " + name + " is closed");
        }
    }

    /** Throws if its log can no longer be written. */
    void checkStoring() {
        TidegateException failure = store == null ? null : store.writing.failure;
        if (failure != null) {
            throw FailureLog.rethrown(failure, 0);
        }
    }

    /** What was submitted may not all be stored, so no subscriber may be told that the stream has ended. */
    void logFailed(TidegateException failure) {
        failures.log(failure);
        closed |= ended;
        ended = false;
        reconsider();
    }

    /** A cursor has a new channel, or is new itself. Its limits hold from now on, before its subscriber is told. */
    void served(SendCursor cursor, int linkLimit) {
        inlineLimit = places.subscribers == 0 && places.all.size() == 1 && linkLimit != Integer.MAX_VALUE
                ? linkLimit
                : Math.min(inlineLimit, linkLimit);
        if (cursor.own != null) {
            cursor.own.roomUntil = cursor.roomUntil();
        }
        roomUntil = Math.min(roomUntil, cursor.streamRoomUntil());
        plainRoomUntil = Math.min(plainRoomUntil, roomUntil);
        if (!cursor.terms.isLossless()) {
            registry.mayGiveWay = true;
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // the lock guards the writing
    void filtersChanged(int change) {
        filters += change;
        filterVersion++;
        plainRoomUntil = Long.MIN_VALUE;
    }

    /** Works out again whether events may be submitted. */
    void reconsider() {
        barred = isFinished() || barringLoss() != null || (store != null && store.writing.failure != null);
        plainRoomUntil = barred || filters > 0 ? Long.MIN_VALUE : roomUntil;
    }

    boolean mayHoldBodies() {
        return store != null || log.endBodyBytes() > 0;
    }

    /** Frees what no cursor needs any more. */
    void trim() {
        long floor = kept.floor();
        for (int i = 0; i < places.all.size(); i++) {
            SendCursor cursor = places.all.get(i).cursor;
            floor = Math.min(floor, cursor.streamFloor());
            if (cursor.own != null) {
                cursor.own.log.trimTo(cursor.floor());
            }
        }

        log.trimTo(floor);
    }

    void pumpAll() {
        PUMPED_OFFSET.setOpaque(this, log.endOffset());
        kept.follow();
        // Backwards, as a place that is cut off changes places with the last.
        for (int i = places.all.size() - 1; i >= 0; i--) {
            places.pump(places.all.get(i));
        }
        if (filters > 0 || log.mayTrim()) {
            trim();
        }
    }

    /** Failures are logged only here, where no lock is held. */
    private void reviewAndLog() {
        List<TidegateException> unlogged;
        lock.lock();
        try {
            review();
            unlogged = failures.takeUnlogged();
        } finally {
            lock.unlock();
        }
        failures.write(unlogged);
    }

    /** Works out what follows from the cursors. A job does it, so that many changes cost one look at all of them. */
    private void review() {
        trim();
        measure();
        if (room != null && (barred || (hasRoom() && places.all.stream().noneMatch(place -> place.cursor.isFull())))) {
            host.complete(room, null);
            room = null;
        }
        changed.raise();
        // What a lossless subscriber has passed may now give way.
        if (registry.mayGiveWay && mayHoldBodies()) {
            registry.onSpare.run();
            if (memory.isAwaited()) {
                memory.released();
            }
        }
    }

    /** Works out the limits that submitters read. */
    void measure() {
        long until = kept.roomUntil();
        int inline = Integer.MAX_VALUE;

        for (int i = 0; i < places.all.size(); i++) {
            SendCursor cursor = places.all.get(i).cursor;
            until = Math.min(until, cursor.streamRoomUntil());

            if (cursor.own != null) {
                cursor.own.roomUntil = cursor.roomUntil();
            }
            for (int j = 0; j < cursor.channels.size(); j++) {
                inline = Math.min(inline, cursor.channels.get(j).peer.piggybackLimit());
            }
        }
        roomUntil = until;
        inlineLimit = inline == Integer.MAX_VALUE ? NO_LINK_LIMIT : inline;
        reconsider();
    }

    /** Returns a lost subscriber that {@code submit} must throw for: once, or while no other that it dialled is left. A log keeps what that one lacks. */
    private @Nullable DialledSubscriber barringLoss() {
        DialledSubscriber lost = null;
        boolean served = false;
        if (!dialled.isEmpty() && store == null) {
            for (DialledSubscriber subscriber : dialled.values()) {
                if (subscriber.isLossUnthrown()) {
                    return subscriber;
                }
                lost = lost == null && subscriber.isLostAndLossless() ? subscriber : lost;
                served |= subscriber.hasLosslessPlace();
            }
        }
        return served ? null : lost;
    }
}
