package io.tidegate.internal.channel.receive;

import io.tidegate.Format;
import io.tidegate.FormatException;
import io.tidegate.Peer;
import io.tidegate.TidegateException;
import io.tidegate.internal.base.Text;
import io.tidegate.internal.format.Codecs;
import io.tidegate.internal.format.Decoder;
import io.tidegate.internal.log.EventLog;
import io.tidegate.internal.log.Gaps;
import io.tidegate.internal.log.LogPosition;
import io.tidegate.internal.loop.LoopScheduler;
import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.wire.IncomingBody;
import io.tidegate.internal.wire.Messages;
import io.tidegate.internal.wire.WireFormat;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The consumer's way through one channel's log. It belongs to the subscription's consumer, but for the methods that say
 * otherwise.
 *
 * <p>An event is first <i>taken</i>, which returns its credit, and then <i>passed</i>, once it is handled or has a receipt.
 */
public final class ReceiveCursor {
    private static final int DECODERS_KEPT = 1024;

    /** Where the next record is. */
    public final LogPosition<IncomingBody> next;

    /** Whether its subscription's {@link ReadyChannels} has it, which guards this. */
    boolean listed;

    final InChannel channel;

    /** Events that were lost since the last that was delivered; how many of them nobody has been told of in any way. */
    long missed;

    long untold;
    boolean restarted;

    /** Further ones, which the publisher withdrew or dropped before the last record that was passed. */
    long withdrawn;

    /** Further ones, which it dropped before the next. If a break cuts that off, the next channel's sequence tells of them. */
    private long dropped;

    private final EventLog<IncomingBody> log;
    private final AckSender acks;
    private final WireFormat.Received formats;

    /** Set for a member of a group, which takes events only up to the index that it has claimed. */
    final @Nullable MemberClaim claim;

    private long claimedTo;
    private final Map<Integer, Decoder<?>> decoders = new HashMap<>();

    private @Nullable Decoder<?> lastDecoder;
    private int lastFormat;

    /** The failed events whose back-off is over. */
    private final Queue<HeldEvent> due = new ConcurrentLinkedQueue<>();

    /** How many failed events wait to be tried again, or for their dead letters. Later events wait behind them. */
    private final AtomicInteger retrying = new AtomicInteger();

    /** Events up to this sequence were taken on an earlier channel. */
    private long takenBefore;

    /** Set by the loop, after the fields above, once any earlier channel of the same stream is drained. */
    private volatile boolean running;

    /** Set when the consumer can go no further: at an event whose pull was lost, or that is malformed. */
    private volatile boolean stuck;

    /** Set while the event in hand has a receipt, which the program may not have put away yet. */
    private volatile boolean deferring;

    private volatile @Nullable String malformation;

    ReceiveCursor(InChannel channel, EventLog<IncomingBody> log, WireFormat.Received formats) {
        this.channel = channel;
        this.log = log;
        this.formats = formats;
        acks = channel.acks;
        next = log.start();
        SubscribedStream subscription = channel.subscription;
        claim = subscription.options.isGroup() ? new MemberClaim(channel, this::pause, this::resume) : null;
        claimedTo = claim == null ? Long.MAX_VALUE : 0;
    }

    public String stream() {
        return channel.open.stream();
    }

    public Peer publisher() {
        return channel.peer.peer();
    }

    /** Returns whether its publisher is the same manager. */
    public boolean isOwn() {
        return channel.peer.isSelf();
    }

    public long origin() {
        return channel.open.publisher();
    }

    /** Returns whether an event was submitted before the channel opened. */
    public boolean isReplayed(long sequence) {
        return sequence <= channel.open.submitted();
    }

    /** Returns whether the publisher sends again, after a break, what was not handled. */
    public boolean isAtLeastOnce() {
        return channel.open.resends();
    }

    /** Returns whether an event that fails is needed afterwards: to be tried again, or as a dead letter. */
    public boolean keepsFailedEvents() {
        return isAtLeastOnce() || channel.subscription.hasDeadLetters();
    }

    /** Returns whether a record can be taken now. Later ones wait behind a retry, and behind a pull, which is told so. */
    public boolean hasNext() {
        if (!running || stuck || retrying.get() != 0 || channel.retired || !next.hasNext()) {
            return false;
        }
        IncomingBody body = next.body();
        if (body != null && body.outcome() == IncomingBody.Outcome.PENDING) {
            body.reached();
            return false;
        }
        return true;
    }

    /** Returns whether another event is here already, and needs no pull. */
    public boolean hasInlineNext() {
        // A copy, as the position must stay in its run until the checks for the next one are made.
        LogPosition<IncomingBody> ahead = next.runBytes() > 0 ? next : next.copy();
        return (ahead == next || ahead.hasNext())
                && ahead.body() == null
                && retrying.get() == 0
                && next.index() < claimedTo;
    }

    /** Returns whether the next record may be taken with none of the checks, as it lies in the same run as the last. */
    public boolean continuesRun() {
        return next.runBytes() > 0 && retrying.get() == 0 && next.index() < claimedTo;
    }

    /** Claims the next record, and returns true; or else waits for a recall, or passes those that were returned. It follows {@link #hasNext}. */
    public boolean claimNext() {
        long index = next.index();
        if (index < claimedTo || claim == null) {
            return true;
        }
        if (claim.awaitsRecall()) {
            return false;
        }
        claimedTo = claim.renew(index);
        if (index < claimedTo) {
            return true;
        }
        claim.skipReturned(next);
        claimedTo = next.index();
        acks.taken(next.offset());
        acks.passedReturned(claimedTo - index);
        return false;
    }

    /** Frees what lies before the next record, and takes note of the gap before that. It follows {@link #hasNext}. */
    @SuppressWarnings("ReferenceEquality") // totals that are the same object need no arithmetic
    public void beginRun() {
        log.trimTo(next.index());
        Gaps gaps = next.gaps();
        if (gaps != next.told()) {
            dropped += gaps.missed() - next.told().missed();
            restarted |= gaps.restarts() != next.told().restarts();
            next.tellGaps();
        }
    }

    /** Moves past the next record, whose bytes stay valid until the next run begins. */
    public void take(int room) {
        next.advance(1, room);
        acks.taken(next.offset());
    }

    /** The event that was taken last is handled, or has a receipt. */
    public void pass(long sequence) {
        acks.passed(sequence);
    }

    /** Says whether the event in hand has a receipt. */
    public void setDeferring(boolean has) {
        deferring = has;
    }

    /** Returns whether an event is a retained one that was taken before a redial. */
    public boolean isRepeat(long sequence) {
        return sequence <= takenBefore;
    }

    /** Returns whether an event would tell of anything that came before it. */
    public boolean hasNews() {
        return missed + withdrawn + dropped != 0 || restarted;
    }

    public boolean isRestarted() {
        return restarted;
    }

    /** Returns how many events were lost before the one that is being delivered, and starts counting anew. */
    public long takeMissed() {
        long count = missed + withdrawn + dropped;
        withdrawn = 0;
        channel.subscription.missedInAll.addAndGet(count);
        missed = 0;
        dropped = 0;
        untold = 0;
        restarted = false;
        return count;
    }

    /** Throws {@link FormatException} if the format cannot be read as the subscription's type. */
    public Decoder<?> decoder(int format) {
        Decoder<?> known = lastDecoder;
        return format == lastFormat && known != null ? known : switchDecoder(format);
    }

    private Decoder<?> switchDecoder(int format) {
        if (decoders.size() >= DECODERS_KEPT) {
            decoders.clear();
        }
        Decoder<?> found =
                decoders.computeIfAbsent(format, id -> Codecs.decoder(formats.get(id), channel.subscription.type));
        lastDecoder = found;
        lastFormat = format;
        return found;
    }

    /** Returns the blocks of the large event that was taken last; or else null, having passed it or given up. */
    public @Nullable List<PooledBlock> blocksOf(IncomingBody body, long sequence) {
        List<PooledBlock> blocks =
                body.take(); // first, as one that stayed at its publisher may be lost until it is taken
        switch (body.outcome()) {
            case WITHDRAWN -> {
                if (channel.sendsAgainWhatIsCutOff()) {
                    stop();
                    return null;
                }
                withdrawn += isRepeat(sequence) ? 0 : dropped + 1;
                dropped = 0;
                acks.withdrawn();
                pass(sequence);
            }
            case FAILED -> skip(sequence, Messages.Cause.OTHER, body.failure(), null);
            case LOST -> stuck = true;
            default -> {
                return blocks;
            }
        }
        return null;
    }

    /** Reports, at both ends, that the event that was taken last cannot be delivered, and passes it. */
    public void skip(long sequence, Messages.Cause cause, String reason, @Nullable HeldEvent letter) {
        missed += withdrawn + dropped + 1;
        withdrawn = 0;
        dropped = 0;
        TidegateException failure = cause.exception(describe(sequence, reason));
        if (letter == null) {
            failed(sequence, cause, reason, failure);
        } else {
            letter.giveUp(cause, reason, failure);
        }
        pass(sequence);
    }

    /** Ends the connection, as its peer has sent what no encoder writes. */
    public void malformed(RuntimeException fault) {
        malformation = "it sent a malformed event: " + Text.printable(String.valueOf(fault.getMessage()));
        stuck = true;
        channel.watched = true;
        channel.peer.violated(fault);
    }

    /** Returns an event that is to be tried again now, if there is one. */
    public @Nullable HeldEvent takeRetry() {
        HeldEvent event = due.poll();
        if (event != null) {
            retrying.decrementAndGet();
        }
        return event;
    }

    /** Tells the publisher at once how far the consumer has come. */
    public void acknowledge() {
        acks.send();
    }

    /** Returns whether the loop is waiting for the consumer to take everything. From any thread. */
    public boolean isWatched() {
        return channel.watched && !channel.retired;
    }

    /** Has the loop look at the channel, if it is. From any thread. */
    public void reportProgress() {
        if (isWatched()) {
            channel.subscription.host.loop().schedule(channel.review);
        }
    }

    boolean isReady() {
        return !due.isEmpty() || hasNext();
    }

    // For any thread.

    Format format(int id) {
        return formats.get(id);
    }

    void failed(long sequence, Messages.Cause cause, String reason, TidegateException failure) {
        acks.failed(sequence, cause, reason);
        channel.subscription.failedInAll.incrementAndGet();
        channel.subscription.outcomes.failed(failure);
    }

    String describe(long sequence, String reason) {
        return "event " + sequence + " of stream " + stream() + " from " + channel.who() + " failed: " + reason;
    }

    /** Takes no more, as an event is cut off that will come again on a later channel. */
    void stop() {
        stuck = true;
        channel.stopped = true;
        reportProgress();
    }

    void pause() {
        retrying.incrementAndGet();
    }

    void resume() {
        retrying.decrementAndGet();
        channel.subscription.host.loop().execute(channel::wake);
    }

    /** Has an event tried again after a while. Until then no other is taken. */
    void retryAfter(HeldEvent event, long nanos) {
        pause();
        LoopScheduler loop = channel.subscription.host.loop();
        loop.execute(() -> loop.timer(() -> {
                    due.add(event);
                    if (channel.retired) {
                        dropRetries();
                    }
                    channel.wake();
                })
                .set(nanos));
    }

    // For the loop.

    void start(long alreadyTaken) {
        takenBefore = alreadyTaken;

        running = true;
    }

    /** Returns whether the consumer has passed so many events, or can go no further, with none to try again. */
    boolean hasTaken(long count) {
        return running
                && (stuck || acks.taken() == count)
                && !(deferring && acks.hasOpenReceipts())
                && retrying.get() == 0;
    }

    boolean isMalformed() {
        return malformation != null;
    }

    @Nullable
    String malformation() {
        return malformation;
    }

    void dropRetries() {
        for (HeldEvent event = due.poll(); event != null; event = due.poll()) {
            event.abandon();
        }
    }
}
