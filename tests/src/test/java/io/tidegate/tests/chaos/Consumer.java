package io.tidegate.tests.chaos;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.EventInfo;
import io.tidegate.PeerLostException;
import io.tidegate.Subscription;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.chaos.Entry.Kind;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Takes one stream to its end, in one of the three ways, and subscribes again if it is disconnected. */
final class Consumer implements Node.Role {
    private static final Duration LONGER_THAN_A_RUN = Duration.ofDays(1);
    private static final int MOST_FAILURES = 10_000;

    private enum Way {
        HANDLER,
        NEXT,
        INLINE
    }

    private final ConnectionManager manager;
    private final Journal journal;
    private final String stream;
    private final String terms;
    private final Contact dialled;
    private final Way way;
    private volatile Subscription<Sample> subscription;

    /** With no contact to dial, it subscribes at once, so as to be there before its manager listens. */
    Consumer(ConnectionManager manager, Journal journal, Plan plan, Plan.Link link, String stream, Contact dialled) {
        this.manager = manager;
        this.journal = journal;
        this.stream = stream;
        this.dialled = dialled;
        terms = plan.terms(link, stream);
        way = Way.values()[plan.random(journal.run + stream).nextInt(Way.values().length)];
        if (dialled == null) {
            subscribe();
        }
    }

    private void subscribe() {
        journal.note(Kind.SUBSCRIBING, stream, terms, dialled != null);
        SubscriptionBuilder<Sample> builder = manager.subscribe(stream, Sample.class, AttrList.parse(terms));
        if (dialled != null) {
            builder = builder.from(dialled);
        }
        subscription = switch (way) {
            case HANDLER -> builder.onEvent(this::handle);
            case NEXT -> builder.open();
            case INLINE -> builder.inline(this::handle);
        };
        journal.note(Kind.SUBSCRIBED, stream);
    }

    @Override
    public void run() {
        if (dialled != null) {
            subscribe();
        }
        for (int failures = 0; !reachesEnd(); failures++) {
            if (failures == MOST_FAILURES) {
                throw new IllegalStateException("the subscription to " + stream + " has failed for good");
            }
        }
        journal.note(Kind.FINISHED, stream);
    }

    private boolean reachesEnd() {
        try {
            if (way == Way.NEXT) {
                for (Sample sample; (sample = subscription.next(LONGER_THAN_A_RUN)) != null; ) {
                    handle(sample, subscription.info());
                }
            } else {
                subscription.awaitEnd(LONGER_THAN_A_RUN);
            }
            return true;
        } catch (TidegateException failure) {
            boolean disconnected = String.valueOf(failure.getMessage()).contains(Checker.DISCONNECTED);
            if (!disconnected && !(failure instanceof PeerLostException)) {
                throw failure;
            }
            journal.failure(stream, failure);
            if (disconnected) {
                subscription.close();
                subscribe();
            }
            return false;
        }
    }

    private void handle(Sample sample, EventInfo info) {
        if (way != Way.INLINE && info.sequence() % 64 == 0) {
            LockSupport.parkNanos(20_000_000); // so that faults find events in hand, and queues behind them
        }
        journal.note(
                Kind.GOT,
                stream,
                sample.run(),
                info.sequence(),
                sample.digest(),
                info.missed(),
                info.redelivered(),
                info.restarted());
    }

    @Override
    public void close() {
        subscription.close();
    }
}
