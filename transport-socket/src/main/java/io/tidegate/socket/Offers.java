package io.tidegate.socket;

import io.tidegate.spi.LinkHost;
import io.tidegate.spi.Offer;
import java.net.ProtocolException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The sender's side of the protocol: large events from their ANNOUNCE to their RESPONSE. The loop owns it. */
final class Offers {
    private final LinkHost host;
    private final Grants grants;
    private final List<@Nullable Outgoing> table = new ArrayList<>();
    private final Deque<Integer> freeIndexes = new ArrayDeque<>();
    private final IdentityHashMap<Offer, Outgoing> byOffer = new IdentityHashMap<>();
    private int generation;

    private static final class Outgoing {
        final Offer offer;
        final Grants.Account account;
        boolean cancelled;

        Outgoing(Offer offer, long id) {
            this.offer = offer;
            account = new Grants.Account(id, offer.body());
        }
    }

    Offers(LinkHost host, Grants grants) {
        this.host = host;
        this.grants = grants;
    }

    void announce(Offer offer) {
        if (freeIndexes.isEmpty()) {
            freeIndexes.push(table.size());
            table.add(null);
        }
        int index = freeIndexes.pop();
        Outgoing outgoing = new Outgoing(offer, BulkFrames.id(index, ++generation));
        table.set(index, outgoing);
        byOffer.put(offer, outgoing);
        BulkFrames.sendAnnounce(host, outgoing.account.id, offer.body().length(), offer.head());
    }

    void cancel(Offer offer) {
        Outgoing outgoing = byOffer.get(offer);
        if (outgoing != null) {
            cancel(outgoing);
        }
    }

    void onGrant(long id, long offset, long length) throws ProtocolException {
        Outgoing outgoing = find(id, "a grant");
        if (!outgoing.cancelled) {
            grants.add(outgoing.account, offset, length);
            // A requested flush would wait for a pause in the other frames, and leave the socket idle meanwhile.
            host.flushWhenWritable();
        }
    }

    void onRefuse(long id) throws ProtocolException {
        cancel(find(id, "a refusal"));
    }

    void onResponse(long id, @Nullable String failure) throws ProtocolException {
        Outgoing outgoing = find(id, "a response");
        long unsent = grants.unsent(outgoing.account);
        if (failure == null && unsent > 0) {
            throw BulkFrames.violation("word that it has copied an event of which " + unsent + " bytes were not sent");
        }
        grants.revoke(outgoing.account);
        int index = (int) BulkFrames.indexOf(id);
        table.set(index, null);
        freeIndexes.push(index);
        byOffer.remove(outgoing.offer);
        outgoing.offer.finish(failure);
    }

    /** Grants are revoked first, so that no DATA follows the CANCEL. */
    private void cancel(Outgoing outgoing) {
        if (!outgoing.cancelled) {
            outgoing.cancelled = true;
            grants.revoke(outgoing.account);
            BulkFrames.sendCancel(host, outgoing.account.id);
        }
    }

    private Outgoing find(long id, String what) throws ProtocolException {
        long index = BulkFrames.indexOf(id);
        Outgoing outgoing = index < table.size() ? table.get((int) index) : null;
        if (outgoing == null || outgoing.account.id != id) {
            throw BulkFrames.violation(what + " for the event " + Long.toHexString(id) + ", which is not on offer");
        }
        return outgoing;
    }
}
