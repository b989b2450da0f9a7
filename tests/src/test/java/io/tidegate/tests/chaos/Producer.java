package io.tidegate.tests.chaos;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.PeerLostException;
import io.tidegate.Publication;
import io.tidegate.SubscriberStatistics;
import io.tidegate.tests.chaos.Entry.Kind;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;

/** Feeds one stream in bursts, on a thread of its own. Other threads may pause it, end it and close it. */
final class Producer implements Node.Role {
    private final ConnectionManager manager;
    private final Journal journal;
    private final Publication<Sample> publication;
    private final List<Contact> dialled;
    private final SplittableRandom random;
    private long last;
    private volatile boolean paused;
    private volatile boolean resting;
    private volatile boolean ending;

    Producer(ConnectionManager manager, Journal journal, Plan plan, String stream, List<Contact> dialled) {
        this.manager = manager;
        this.journal = journal;
        this.dialled = dialled;
        publication = manager.publish(stream, Sample.class);
        random = new SplittableRandom(plan.random(journal.run + stream).nextLong());
    }

    @Override
    public void run() {
        dialled.forEach(publication::connect);
        // Nothing is owed to an at-least-once subscriber before it has first come.
        while (!hasEverybody()) {
            LockSupport.parkNanos(5_000_000);
        }
        while (!ending) {
            resting = paused;
            if (!resting) {
                burst();
            }
            LockSupport.parkNanos(random.nextInt(60_000_000));
        }
        journal.note(Kind.ENDED, publication.stream(), last);
        publication.end();
    }

    private void burst() {
        for (int count = 1 + random.nextInt(16); count > 0; count--) {
            try (Sample sample = Sample.draw(journal.run, random, manager)) {
                journal.note(Kind.SENT, publication.stream(), last + 1, sample.digest());
                if (publication.submit(sample) != ++last) {
                    throw new IllegalStateException("submit did not return " + last);
                }
            }
        }
        if (random.nextInt(4) == 0) {
            try {
                publication.awaitHandled(last, Duration.ofMillis(30));
                journal.note(Kind.CONFIRMED, publication.stream(), last);
            } catch (DeadlineException | PeerLostException notConfirmed) {
                if (notConfirmed instanceof PeerLostException) {
                    journal.failure(publication.stream(), notConfirmed);
                }
            }
        }
    }

    private boolean hasEverybody() {
        List<SubscriberStatistics> accounts = publication.statistics();
        return publication.subscribers() == Plan.SUBSCRIBERS.size()
                && accounts.stream().noneMatch(SubscriberStatistics::away)
                && accounts.stream().anyMatch(account -> account.delivery().equals("at-least-once"));
    }

    @Override
    public void pause(boolean pause) {
        paused = pause;
    }

    @Override
    public boolean isIdle() {
        return resting && hasEverybody() && publication.statistics().stream().allMatch(it -> it.queued() == 0);
    }

    @Override
    public void end() {
        ending = true;
    }

    @Override
    public void close() {
        try {
            publication.close();
        } catch (PeerLostException givenUp) {
            journal.failure(publication.stream(), givenUp);
        }
    }
}
