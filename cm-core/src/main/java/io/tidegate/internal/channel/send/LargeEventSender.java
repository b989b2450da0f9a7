package io.tidegate.internal.channel.send;

import io.tidegate.internal.log.EventLog;
import io.tidegate.internal.log.EventRecord;
import io.tidegate.internal.log.LogPosition;
import io.tidegate.internal.wire.PeerLink;
import io.tidegate.internal.wire.RunFrame;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Segment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Sends one channel's large events: inline if they fit its link, or else as offers, which only the loop makes. The cursor lock guards it. */
final class LargeEventSender {
    private final OutChannel channel;
    private final PeerLink peer;
    private final PublishedStream stream;
    private final Set<OpenOffer> offers = new LinkedHashSet<>();

    /** The copy of a value that is too long for this link, once it has been made. */
    private @Nullable LargeEvent spill;

    private boolean spilling;

    LargeEventSender(OutChannel channel, PeerLink peer, PublishedStream stream) {
        this.channel = channel;
        this.peer = peer;
        this.stream = stream;
    }

    /** Sends the next record, which has this body or else is too long for the link. Returns the credit spent, or 0 if it must wait. */
    int send(
            LogPosition<LargeEvent> from,
            @Nullable LargeEvent large,
            long missed,
            boolean restarted,
            boolean redelivered) {
        return large != null && fitsInline(from, large)
                ? sendInline(from, large, missed, restarted, redelivered)
                : offer(from, large, missed, restarted, redelivered);
    }

    /** Returns the size of the events that are on offer, and not yet pulled. */
    long offeredBytes() {
        return offers.stream().mapToLong(offer -> offer.event.body.length()).sum();
    }

    boolean isWaitingForWindow() {
        return !offers.isEmpty() && peer.isPeerShut();
    }

    void withdrawOffers() {
        offers.forEach(OpenOffer::withdraw);
    }

    void offerFinished(OpenOffer offer) {
        offers.remove(offer);
        if (!channel.detached) {
            stream.places.pump(channel.place);
        }
    }

    void dropSpill() {
        if (spill != null) {
            spill.release();
            spill = null;
        }
    }

    private boolean fitsInline(LogPosition<LargeEvent> from, LargeEvent large) {
        int flags = EventRecord.flags(from.page().getLong(from.at()));
        boolean holdsBlocks = large.parts.size() > ((flags & EventRecord.SPILLED) == 0 ? 0 : 1);
        return large.body.length() == 0
                || (EventRecord.eventBytes(from.page(), from.at()) + large.body.length() <= peer.piggybackLimit()
                        && !(holdsBlocks && (peer.isPeerScheduled() || channel.request.options.onDemand())));
    }

    private int sendInline(
            LogPosition<LargeEvent> from, LargeEvent large, long missed, boolean restarted, boolean redelivered) {
        long head = from.page().getLong(from.at());
        int flags = EventRecord.flags(head) | (redelivered ? EventRecord.REDELIVERED : 0);
        int length = EventRecord.length(head);
        long word = EventRecord.word(length + (int) large.body.length(), flags, EventRecord.format(head));
        channel.describe(EventRecord.format(head));
        long header = RunFrame.header(channel.id, EventRecord.room(word), missed, restarted);
        ByteBuffer out = channel.claim(header);
        if (out == null) {
            return 0;
        }
        try {
            int to = RunFrame.putGap(out, out.position(), missed);
            out.put(to, from.page(), from.at(), length);
            for (Segment segment : large.body.segments()) {
                out.put(to + length, segment.slab().buffer(), segment.offset(), segment.length());
                length += segment.length();
            }
            EventRecord.finish(out, to, word);
            peer.writer().commit(header);
        } finally {
            peer.writer().release();
        }
        return EventRecord.room(word);
    }

    /** Offers a large event; or with none, a copy of the record's value. */
    private int offer(
            LogPosition<LargeEvent> from,
            @Nullable LargeEvent own,
            long missed,
            boolean restarted,
            boolean redelivered) {
        if (offers.size() >= channel.terms.offerLimit() || !peer.isOpen()) {
            return 0;
        } else if (!stream.host.loop().inLoop()) {
            stream.host.loop().schedule(channel.pump);
            return 0;
        }
        LargeEvent large = own != null ? own : takeSpill(from);
        if (large == null) {
            return 0;
        }
        ByteBuffer page = from.page();
        long logged = page.getLong(from.at());
        byte[] attributes = EventRecord.encodedAttributes(page, from.at());
        long word = own != null
                ? logged
                : EventRecord.word(
                        EventRecord.valueOffset(attributes.length, 1),
                        EventRecord.EXTENDED | EventRecord.SPILLED,
                        EventRecord.format(logged));
        long header = RunFrame.header(channel.id, EventRecord.room(word), missed, restarted);
        ByteBuffer head = ByteBuffer.allocate(Frames.length(header)).order(ByteOrder.LITTLE_ENDIAN);
        int to = RunFrame.putGap(head.putLong(0, header), 0, missed);
        head.put(to, page, from.at(), own != null ? EventRecord.length(word) : EventRecord.HEADER);
        EventRecord.putExtension(head, to, attributes, large.partLengths());
        int cost = EventRecord.finish(head, to, word) + EventLog.BODY_CHARGE;
        if (redelivered) {
            EventRecord.markRedelivered(head, to);
        }
        channel.describe(EventRecord.format(word));
        offers.add(new OpenOffer(channel, large, head));
        if (own == null) {
            large.release();
        }
        return cost;
    }

    /** Returns a copy of the next record's value; or else null, and has one made, as the loop must not map memory. */
    private @Nullable LargeEvent takeSpill(LogPosition<LargeEvent> from) {
        long sequence = from.sequence();
        LargeEvent ready = spill;
        if (ready != null && ready.sequence == sequence) {
            spill = null;
            return ready;
        } else if (!spilling) {
            dropSpill();
            spilling = true;
            int skipped = EventRecord.valueOffset(from.page(), from.at());
            byte[] value = new byte[EventRecord.length(from.page().getLong(from.at())) - skipped];
            from.page().get(from.at() + skipped, value);
            stream.memory.copyLater(
                    value,
                    block -> spilled(new LargeEvent(block, value.length, List.of()), sequence),
                    failure -> peer.lose(String.valueOf(failure.getMessage())));
        }
        return null;
    }

    private void spilled(LargeEvent copy, long sequence) {
        stream.change(() -> {
            copy.sequence = sequence;
            spill = copy;
            spilling = false;
            if (channel.detached) {
                dropSpill();
            } else {
                stream.places.pump(channel.place);
            }
        });
    }
}
