package io.tidegate.tests.chaos;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.EventInfo;
import io.tidegate.Health;
import io.tidegate.PeerLostException;
import io.tidegate.Receipt;
import io.tidegate.Subscription;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.chaos.Entry.Kind;
import io.tidegate.tests.chaos.Plan.Trait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Takes one subscription to its end, in one of the three ways, and subscribes again if it is disconnected. It waits on a
 * thread of its own, and the manager's task thread finishes its receipts.
 */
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
    private final Plan.Intake intake;
    private final Contact dialled;
    private final Way way;
    private final Queue<Deferred> deferred = new ConcurrentLinkedQueue<>();
    private volatile Subscription<Sample> subscription;

    /** The handler's: the last sequence, in the graph's own numbering. */
    private long lastRelayed;

    private boolean sitting;

    private record Deferred(String stream, Sample sample, Receipt receipt) {}

    /** With no contact to dial, it subscribes at once, so as to be there before its manager listens. */
    Consumer(ConnectionManager manager, Journal journal, Plan plan, Plan.Intake intake, Contact dialled) {
        this.manager = manager;
        this.journal = journal;
        this.intake = intake;
        this.dialled = dialled;
        Random random = plan.random(journal.run + intake.name());
        // With a pattern, next comes to an end only once the publisher's manager has closed.
        List<Way> ways = has(Trait.BY_PATTERN) ? List.of(Way.HANDLER, Way.INLINE) : List.of(Way.values());
        way = ways.get(random.nextInt(ways.size()));
        if (has(Trait.DEFERRED)) {
            manager.every(Duration.ofMillis(40), () -> finishReceipts(random));
        }
        if (dialled == null) {
            subscribe();
        }
    }

    private boolean has(Trait trait) {
        return intake.traits().contains(trait);
    }

    private void note(Kind kind, Object... values) {
        intake.streams().forEach(stream -> journal.note(kind, stream, values));
    }

    private void subscribe() {
        note(Kind.SUBSCRIBING, intake.terms(), dialled != null, intake.traits());
        // Nothing is lost after a graph, so whatever is missing there is the graph's to tell.
        AttrList terms = AttrList.parse(has(Trait.RELAYED) ? Plan.AT_LEAST_ONCE : intake.terms());
        SubscriptionBuilder<Sample> builder = manager.subscribe(intake.name(), Sample.class, terms);
        builder = has(Trait.FILTERED) ? builder.where(Plan.FILTER) : builder;
        builder = has(Trait.GROUPED) ? builder.group("workers") : builder;
        if (dialled != null) {
            builder = builder.from(dialled);
        }
        subscription = switch (way) {
            case HANDLER -> builder.onEvent(this::handle);
            case NEXT -> builder.open();
            case INLINE -> builder.inline(this::handle);
        };
        note(Kind.SUBSCRIBED);
    }

    @Override
    public void run() {
        if (dialled != null) {
            subscribe();
        }
        for (int failures = 0; !reachesEnd(); failures++) {
            if (failures == MOST_FAILURES) {
                throw new IllegalStateException("the subscription to " + intake.name() + " has failed for good");
            }
        }
        note(Kind.FINISHED);
    }

    private boolean reachesEnd() {
        try {
            if (way == Way.NEXT) {
                for (Sample sample; (sample = subscription.next(LONGER_THAN_A_RUN)) != null; ) {
                    handle(sample, subscription.info());
                }
            } else {
                subscription.awaitEnd(intake.streams().size(), LONGER_THAN_A_RUN);
            }
            return true;
        } catch (TidegateException failure) {
            boolean disconnected = String.valueOf(failure.getMessage()).contains(Checker.DISCONNECTED);
            if (!disconnected && !(failure instanceof PeerLostException)) {
                throw failure;
            }
            intake.streams().forEach(stream -> journal.failure(stream, failure));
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
        String digest = sample.digest();
        if (way == Way.NEXT && subscription.health().state() == Health.State.CLOSED) {
            return; // closing may have taken the blocks away, and the event stays unhandled
        } else if (has(Trait.RELAYED) && !intake.terms().contains(Plan.AT_LEAST_ONCE)) {
            if (info.redelivered() && info.sequence() <= lastRelayed) {
                return;
            }
            lastRelayed = info.sequence();
        }
        String stream = has(Trait.RELAYED) ? intake.streams().get(0) : info.stream();
        long sequence = has(Trait.RELAYED) ? sample.sequence() : info.sequence();
        journal.note(
                Kind.GOT, stream, sample.run(), sequence, digest, info.missed(), info.redelivered(), info.restarted());
        if (has(Trait.DEFERRED)) {
            deferred.add(new Deferred(stream, sample, info.defer()));
        }
    }

    @Override
    public synchronized boolean sitsOnEvent() {
        sitting = has(Trait.GROUPED);
        return sitting && !deferred.isEmpty();
    }

    private synchronized void finishReceipts(Random random) {
        if (sitting) {
            return;
        }
        List<Deferred> due = Stream.generate(deferred::poll)
                .takeWhile(Objects::nonNull)
                .collect(Collectors.toCollection(ArrayList::new));
        Collections.shuffle(due, random);
        for (Deferred event : due) {
            journal.note(Kind.DONE, event.stream, event.sample.run(), event.sample.sequence(), event.sample.digest());
            event.receipt.done();
        }
    }

    @Override
    public void close() {
        subscription.close();
    }
}
