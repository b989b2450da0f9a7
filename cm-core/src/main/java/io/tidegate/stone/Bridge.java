package io.tidegate.stone;

import io.tidegate.PeerLostException;
import io.tidegate.Publication;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.relay.Gap;
import io.tidegate.internal.relay.SharedReceipt;
import io.tidegate.internal.relay.SubmittedReceipts;
import java.util.Objects;

/** Submits events to a publication, and ends its stream only if the stream is whole. */
final class Bridge<T> extends Sink<T> {
    private final Publication<T> publication;

    private final SubmittedReceipts submitted;

    /** Whether an event that came here was sent to nobody, and will not come again. Guarded by the stone's lock. */
    private boolean lostEvent;

    Bridge(Wiring wiring, String name, Publication<T> publication) {
        super(wiring, "bridge", name);
        this.publication = Objects.requireNonNull(publication, "publication");
        submitted = new SubmittedReceipts(publication, this::notHandled);
    }

    /** The failure of one event goes back to its source, which tries it again before reporting it. */
    private void notHandled(RuntimeException failure) {
        if (!SubmittedReceipts.isOfOneEvent(failure)) {
            wiring.relay(failure);
        }
    }

    @Override
    void processGap(Gap gap) {
        publication.reportGap(gap.missed(), gap.restarted());
    }

    @Override
    @SuppressWarnings("unchecked") // wiring lets only events of this type come here
    void process(Object event, AttrList attributes, SharedReceipt receipt) {
        try {
            if (receipt.isRepeat()) {
                publication.reportRepeat();
            }
            submitted.add(publication.submit((T) event, attributes), receipt);
        } catch (RuntimeException e) {
            lostEvent |= !receipt.mayBeRetried();
            submitted.fail(receipt, e);
            if (receipt.isAwaited() && e instanceof PeerLostException) {
                wiring.relay(e);
            }
            throw failed(receipt, e);
        }
    }

    @Override
    void finish() {
        try (publication) {
            if (!broken && !lostEvent) {
                publication.end();
            }
        }
    }

    void close() {
        publication.close();
    }
}
