package io.tidegate.tests.chaos;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.PeerLostException;
import io.tidegate.Publication;
import io.tidegate.SubscriberStatistics;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.chaos.Entry.Kind;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;

/** Feeds one stream in bursts, on a thread of its own. Other threads may pause it, end it and close it. */
final class Producer implements Node.Role {
    private static final int MOST_ATTEMPTS = 3000;

    private final ConnectionManager manager;
    private final Journal journal;
    private final Publication<Sample> publication;
    private final List<Contact> dialled;
    private final SplittableRandom random;
    private final int subscribers;
    private final int longestRestNanos;
    private long last;
    private volatile boolean paused;
    private volatile boolean resting;
    private volatile boolean ending;

    Producer(
            ConnectionManager manager,
            Journal journal,
            Plan plan,
            String stream,
            int subscribers,
            List<Contact> dialled) {
        this.manager = manager;
        this.journal = journal;
        this.dialled = dialled;
        this.subscribers = subscribers;
        longestRestNanos =
                Plan.streams(journal.run.substring(0, journal.run.indexOf('#'))).contains(stream)
                        ? 100_000_000
                        : 300_000_000;
        publication = manager.publish(
                stream, Sample.class, AttrList.parse("retain=" + (Plan.retains(stream) ? Plan.RETAINED : 0)));
        random = new SplittableRandom(plan.random(journal.run + stream).nextLong());
    }

    @Override
    public void run() {
        retainSmallEvents();
        dialled.forEach(publication::connect);
        // Nothing is owed to an at-least-once subscriber before it has first come.
        while (!hasEverybody()) {
            LockSupport.parkNanos(5_000_000);
        }
        while (!ending) {
            boolean rests = paused;
            if (!rests) {
                resting = false;
                burst();
            } else if (!resting) {
                retainSmallEvents();
                resting = true;
            }
            LockSupport.parkNanos(random.nextInt(longestRestNanos));
        }
        journal.note(Kind.ENDED, publication.stream(), last);
        publication.end();
    }

    private void burst() {
        for (int count = 1 + random.nextInt(16); count > 0; count--) {
            try (Sample sample = Sample.draw(journal.run, last + 1, random, manager)) {
                submit(sample);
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

    /** At the start, for the subscribers to find. At a pause, because blocks that are retained would count as a leak. */
    private void retainSmallEvents() {
        for (int count = Plan.retains(publication.stream()) ? Plan.RETAINED : 0; count > 0; count--) {
            submit(Sample.empty(journal.run, last + 1));
        }
    }

    /** A dialled subscriber that has shut down fails {@code submit}, perhaps until it has been dialled again. */
    private void submit(Sample sample) {
        journal.note(Kind.SENT, publication.stream(), ++last, sample.digest());
        for (int attempt = 1; ; attempt++) {
            try {
                if (publication.submit(sample) != last) {
                    throw new IllegalStateException("submit did not return " + last);
                }
                return;
            } catch (PeerLostException left) {
                if (attempt == MOST_ATTEMPTS) {
                    throw left;
                }
                journal.failure(publication.stream(), left);
                LockSupport.parkNanos(50_000_000);
            }
        }
    }

    /** Tidegate does not wait for an at-most-once subscriber that has closed, so the program dials its successor. */
    @Override
    public void subscriberLeft(String stream) {
        if (stream.equals(publication.stream()) && !ending) {
            dialled.forEach(contact -> new Thread(() -> publication.connect(contact), "dial").start());
        }
    }

    /** Where there are several, one that was disconnected may count twice for a while. */
    private boolean hasEverybody() {
        List<SubscriberStatistics> accounts = publication.statistics();
        return publication.subscribers() == subscribers
                && accounts.stream().noneMatch(SubscriberStatistics::away)
                && (subscribers == 1
                        || accounts.stream()
                                .anyMatch(account -> account.delivery().equals("at-least-once")));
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
