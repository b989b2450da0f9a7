package io.tidegate.internal.channel.receive;

import io.tidegate.PeerLostException;
import io.tidegate.TidegateException;
import io.tidegate.internal.log.EventLog;
import io.tidegate.internal.log.EventRecord;
import io.tidegate.internal.log.Gaps;
import io.tidegate.internal.loop.Job;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.IncomingBody;
import io.tidegate.internal.wire.Messages;
import io.tidegate.internal.wire.PeerLink;
import io.tidegate.internal.wire.ProtocolException;
import io.tidegate.internal.wire.PullQueue;
import io.tidegate.internal.wire.RunFrame;
import io.tidegate.spi.Frames;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The receiving end of a channel. It belongs to the loop, which appends to its log; the subscription's consumer reads
 * that through the channel's {@link ReceiveCursor}.
 *
 * <p>It is <i>drained</i> once no more can come and the consumer has taken all that did, and <i>retired</i> once no receipt
 * is open that its publisher could still hear of.
 */
final class InChannel {
    final int id;
    final Messages.Open open;
    final PeerLink peer;
    final SubscribeRequest request;
    final SubscribedStream subscription;
    final AckSender acks;
    final ReceiveCursor cursor;
    final ResumePosition position;

    /** Looks at how far the consumer has come. For any thread. */
    final Job review = new Job(this::review);

    /** Whether the loop wants to know when the consumer has taken everything. For any thread. */
    volatile boolean watched;

    volatile boolean retired;

    /** Whether the consumer has stopped at an event that was cut off, and will never finish it. */
    volatile boolean stopped;

    boolean owesAck;

    /** How many of the events that came were returned to the group. */
    long returned;

    /** Whether events were queued that the consumer has not been told of. */
    boolean owesWake;

    private final PeerPublishers owner;
    private final EventLog<IncomingBody> log;
    /** The bodies that are on their way, each with the sequence of the event before. */
    private final Map<IncomingBody, Long> pulling = new LinkedHashMap<>();

    /** The bodies that the consumer may not have taken yet. */
    private final ArrayDeque<Untaken> untaken = new ArrayDeque<>(1);

    private final long creditLimit;
    private @Nullable PullQueue pulls;

    /** Whether the stream has ended, and its END waits only for ACKs. */
    private boolean lastSent;

    private boolean endSeen;
    private int endFlags;
    private long endMissed;
    private boolean endRestarted;
    private boolean pullLost;
    /** The sequences of the last event that came, and of the last before the first lost pull. */
    private long lastSequence;

    private long beforeLostPull = Long.MAX_VALUE;
    private @Nullable String lossReason;
    private @Nullable String brokenBecause;
    private boolean drained;
    private volatile boolean anyWithdrawn;

    /** Sends its CLOSE, if that waits for blocks that the program may still pull from. */
    private @Nullable Runnable lastWord;

    private record Untaken(long index, IncomingBody body) {}

    InChannel(int id, PeerPublishers owner, SubscribeRequest request, Messages.Open open) {
        this.id = id;
        this.owner = owner;
        this.request = request;
        this.open = open;
        peer = owner.peer;
        lastSequence = open.sequence();
        subscription = request.subscription;
        log = new EventLog<>(subscription.host.pages(), Gaps.NONE, unused -> {});
        acks = new AckSender(peer.writer(), id, open, subscription.options.isGroup());
        creditLimit = open.window() + Frames.longest(peer.piggybackLimit()) + EventLog.BODY_CHARGE;
        position = subscription.positions.find(request, open);
        cursor = new ReceiveCursor(this, log, owner.formats);
    }

    /** Takes an EVENTS frame. */
    void events(ByteBuffer frames, int at, long header) {
        int from = begin(frames, at, header);
        int bytes = at + Frames.length(header) - from;
        checkCredit(bytes);
        // The copy is what is checked: it is in this core's cache, and the peer cannot change it.
        ByteBuffer page = log.claim(bytes);
        page.put(log.claimedAt(), frames, from, bytes);
        log.commit(countRecords(page, log.claimedAt(), log.claimedAt() + bytes), bytes, 0);
        owesWake = true;
    }

    private int countRecords(ByteBuffer page, int from, int to) {
        int records = 0;
        int next = from;
        int room;
        do {
            long word = to - next >= EventRecord.HEADER ? page.getLong(next) : 0;
            room = EventRecord.room(word);
            if (EventRecord.length(word) < EventRecord.HEADER || room > to - next) {
                throw new ProtocolException("an event claims " + EventRecord.length(word) + " bytes of " + (to - next));
            }
            // Events mostly take the same room, and then their places need not wait for their first words.
            do {
                records++;
                next += room;
            } while (room > EventRecord.HEADER && room <= to - next && EventRecord.room(page.getLong(next)) == room);
        } while (next < to);
        lastSequence = EventRecord.sequence(page, next - room);
        return records;
    }

    void announce(ByteBuffer head, long header, IncomingBody offered) {
        int at = begin(head, 0, header);
        if (pulling.size() >= RunFrame.OPEN_PULLS_LIMIT) {
            throw new ProtocolException("it announced more than " + pulling.size() + " events at once on one channel");
        }
        long word = head.limit() - at >= EventRecord.HEADER ? head.getLong(at) : 0;
        if (EventRecord.length(word) < EventRecord.HEADER || EventRecord.room(word) != head.limit() - at) {
            throw new ProtocolException("an announcement of " + head.limit() + " bytes holds no event's head");
        }
        long[] parts = EventRecord.partLengths(head, at);

        checkCredit(EventRecord.room(word) + EventLog.BODY_CHARGE);
        while (!untaken.isEmpty() && untaken.element().index < acks.taken()) {
            untaken.remove();
        }
        long sequence = EventRecord.sequence(head, at);
        IncomingBody body = want(offered, sequence, parts, (EventRecord.flags(word) & EventRecord.SPILLED) != 0);
        untaken.add(new Untaken(log.appendedCount(), body));
        pulling.put(body, lastSequence);
        lastSequence = sequence;
        log.append(head, at, body, body.length(), EventLog.BODY_CHARGE);
    }

    /** Has a body pulled; or else leaves it at the publisher, and then it counts as on its way until its blocks are closed. */
    private IncomingBody want(IncomingBody body, long sequence, long[] parts, boolean spilled) {
        if (subscription.pullsOnDemand) {
            IncomingBody left = body.leave(new IncomingBody.Demand(
                    open.stream(), sequence, parts, spilled, this::wake, () -> anyWithdrawn = true, this::pullEnded));
            if (left != null) {
                return left;
            }
        }
        pulls = pulls != null
                ? pulls
                : peer.transfers().newPullQueue(open.stream(), subscription.held, subscription.readsInPlace);
        pulls.add(body, sequence, parts, () -> pullEnded(body));
        return body;
    }

    void wake() {
        owesWake = false;
        if (!retired) {
            subscription.ready(cursor);
        }
    }

    /** Takes AHEAD, or else RECALL. Large events are being pulled already, so they are kept. */
    void shareChanged(boolean ahead) {
        checkRunning();
        MemberClaim claim = cursor.claim;
        if (claim == null) {
            throw new ProtocolException("it took a subscriber of stream " + open.stream() + " for a group's member");
        } else if (ahead) {
            claim.runAhead();
        } else {
            giveBack(claim);
        }
    }

    private void giveBack(MemberClaim claim) {
        returned += claim.recall(untaken.isEmpty() ? 0 : untaken.getLast().index + 1, log);
    }

    /** Takes the reason why the publisher is about to cut it off. */
    void broken(String reason) {
        checkRunning();
        brokenBecause = reason;
    }

    void ask(long sequence) {
        acks.ask(sequence);
        owner.streams.ackTimer.watch(this);
    }

    /** The stream has ended, and this was the last event unless another member's come back. */
    void lastEventSent(int flags, long missed) {
        checkRunning();
        lastSent = true;
        endRestarted = (flags & FrameType.RESTARTED) != 0;
        endMissed = RunFrame.checkMissed(missed);
        watch();
    }

    void end(int flags, long missed) {
        checkRunning();
        endSeen = true;
        endFlags = flags;
        endRestarted = (flags & FrameType.RESTARTED) != 0;
        endMissed = RunFrame.checkMissed(missed);
        if ((flags & FrameType.DISMISSED) != 0) {
            dropBacklog();
        } else if (cursor.claim != null) {
            cursor.claim.keepAll();
        }
        request.ending(this);
        position.ending(this);
        confirmEnd();
        watch();
    }

    void lost(String reason) {
        lossReason = reason;
        dropBacklog();
        position.ending(this);
        watch();
    }

    /** The publisher sends again, perhaps to another member, all that this one has run ahead by. */
    private void dropBacklog() {
        if (cursor.claim != null && cursor.claim.isAhead()) {
            giveBack(cursor.claim);
        }
    }

    /** Returns whether the stream's true end has come, and nothing before it was cut off. */
    boolean isComplete() {
        return endSeen && (endFlags & FrameType.LEFT) == 0 && !pullLost;
    }

    /** Returns whether it has ended in a way that calls for no other channel in its place. A lost pull hides the end. */
    boolean isFinal() {
        return isComplete() || (isCutOff() && !pullLost);
    }

    boolean hasEnded() {
        return endSeen;
    }

    /** Returns whether both ends have said their last word, so that the id may be used again. */
    boolean isOver() {
        return endSeen && acks.isClosed();
    }

    long received() {
        return log.appendedCount();
    }

    /** Returns the sequence of the last event that the consumer is sure to come to. */
    long lastReceived() {
        // One that stayed at the publisher may have been delivered, so it must be flagged if it comes again.
        return pulling.entrySet().stream()
                .filter(entry -> !open.resends() || entry.getKey().outcome() != IncomingBody.Outcome.ARRIVED)
                .map(Map.Entry::getValue)
                .reduce(Math.min(lastSequence, beforeLostPull), Math::min);
    }

    /** Returns whether events that stayed at the publisher are out of reach, and will come again. From any thread. */
    boolean sendsAgainWhatIsCutOff() {
        return subscription.pullsOnDemand && open.resends() && (!peer.isOpen() || (anyWithdrawn && open.isStored()));
    }

    boolean isAcknowledged() {
        return acks.covers(received());
    }

    String who() {
        return "publisher " + peer.who();
    }

    /** Says that the subscription is done with it, and frees what the consumer will never take. */
    void retire(boolean keepsPlace) {
        retire(keepsPlace, false);
    }

    /** With {@code lingers} the publisher is not let go yet, so that it does not close while it may be pulled from. */
    private void retire(boolean keepsPlace, boolean lingers) {
        if (retired) {
            return;
        }
        retired = true;
        if (lingers) {
            acks.send();
            lastWord = () -> {
                acks.close(keepsPlace);
                owner.release(this);
            };
        } else {
            acks.close(keepsPlace);
        }
        untaken.forEach(waiting -> waiting.body.refuse("the subscription is closed"));
        untaken.clear();
        cursor.dropRetries();
        subscription.retired(this);
        request.channelRetired(this);
        if (!lingers) {
            owner.release(this);
        }
    }

    private void pullEnded(IncomingBody body) {
        Long before = pulling.remove(body);
        if (before != null && body.outcome() == IncomingBody.Outcome.LOST) {
            pullLost = true;
            beforeLostPull = Math.min(beforeLostPull, before);
        }
        if (!retired) {
            confirmEnd();
            owner.streams.ackTimer.watch(this);
            subscription.host.loop().expectMore();
            subscription.ready(cursor);
        } else if (lastWord != null && pulling.isEmpty()) {
            lastWord.run();
        }
    }

    private void watch() {
        watched = true;
        review();
    }

    /** The consumer asks for this whenever it runs dry while it is {@link #watched}. */
    void review() {
        assert subscription.host.loop().inLoop();
        if (retired || !watched || !cursor.hasTaken(received())) {
            return;
        }
        boolean broken = lossReason != null && (pullLost || !endSeen);
        if (!stopped && (lastSent || (isComplete() && !cursor.isMalformed()))) {
            position.delivered(this, endMissed, endRestarted);
        }
        if (!drained && (endSeen || broken || cursor.isMalformed()) && (!pullLost || lossReason != null)) {
            drained = true;
            TidegateException why = failure(broken);
            position.drained(this, why == null);
            if (why != null) {
                request.channelFailed(this, why, broken && !cursor.isMalformed(), isFinal() || cursor.isMalformed());
            }
        }
        boolean whole = isComplete() && !cursor.isMalformed();
        if (drained && (!acks.hasOpenReceipts() || ((lossReason != null || stopped) && !whole))) {
            if (whole) {
                request.channelEnded(this);
            }
            boolean lingers =
                    subscription.pullsOnDemand && endSeen && !stopped && !cursor.isMalformed() && !pulling.isEmpty();
            retire(open.isStored() || (!whole && !isCutOff()), lingers);
        }
    }

    /** Returns why the channel has stopped, unless its stream was ended. */
    private @Nullable TidegateException failure(boolean broken) {
        String stream = open.stream();
        String cutOff = who() + " disconnected this subscription from stream " + stream;
        if (cursor.isMalformed() || broken) {
            String reason = cursor.isMalformed() ? cursor.malformation() : lossReason;
            return new PeerLostException("lost " + who() + " of stream " + stream + ": " + reason);
        } else if (brokenBecause != null) {
            return new TidegateException(who() + " cannot go on with stream " + stream + ": " + brokenBecause);
        } else if ((endFlags & FrameType.OVERFLOWED) != 0) {
            return new TidegateException(cutOff + ", because it fell behind (overflow=disconnect)");
        } else if (isCutOff()) {
            boolean replaced = (endFlags & FrameType.REPLACED) != 0;
            return new TidegateException(cutOff + (replaced ? ", because another has subscribed with its name" : ""));
        }
        return isComplete() ? null : new PeerLostException(who() + " left without ending stream " + stream);
    }

    private boolean isCutOff() {
        return (endFlags & (FrameType.OVERFLOWED | FrameType.REPLACED | FrameType.DISMISSED)) != 0;
    }

    /** Notes the gap before a frame's records, and returns where they start. */
    private int begin(ByteBuffer frame, int at, long header) {
        checkRunning();
        lastSent = false;
        if (RunFrame.recordsOffset(header) > Frames.length(header)) {
            throw new ProtocolException("a frame of events has only " + Frames.length(header) + " bytes");
        } else if (Frames.flags(header) != 0) {
            boolean restarted = (Frames.flags(header) & FrameType.RESTARTED) != 0;
            log.setGaps(log.gaps().plus(RunFrame.missed(frame, at, header), restarted));
        }
        return at + RunFrame.recordsOffset(header);
    }

    private void confirmEnd() {
        if (endSeen && pulling.isEmpty() && peer.isOpen()) {
            acks.signal(FrameType.RECEIVED);
        }
    }

    private void checkCredit(int cost) {
        if (log.appendedOffset() + cost - acks.creditSent() > creditLimit) {
            throw new ProtocolException("it sent more of stream " + open.stream() + " than it had credit for");
        }
        if (!owesAck) {
            owner.streams.ackTimer.watch(this);
        }
    }

    private void checkRunning() {
        if (endSeen) {
            throw new ProtocolException("it went on after the end of stream " + open.stream());
        }
    }
}
