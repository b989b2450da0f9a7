package io.tidegate.tests.rules;

import static io.tidegate.tests.support.Rig.MOMENT;
import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.Notice;
import io.tidegate.Publication;
import io.tidegate.SubscriberStatistics;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Relay;
import io.tidegate.tests.support.Rig;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A manager that listens and publishes jobs, each numbered as its sequence. The test's thread owns it. */
final class Origin {
    static final String STREAM = "jobs";
    static final String AT_LEAST_ONCE = "delivery=at-least-once";

    final ConnectionManager manager;
    final Publication<Job> publication;
    final Contact contact;

    private final Rig rig;
    private final Queue<Notice> notices;
    private long last;

    /** Unless the settings say otherwise, it holds a place for longer than a test lasts. */
    Origin(Rig rig, String settings) {
        this.rig = rig;
        manager = rig.manager(rig.route.settings("redial-timeout=1h").merge(AttrList.parse(settings)));
        notices = notices(manager);
        publication = manager.publish(STREAM, Job.class);
        contact = rig.listen(manager);
    }

    /** Returns a queue that grows by each of the manager's notices. */
    static Queue<Notice> notices(ConnectionManager manager) {
        Queue<Notice> notices = new ConcurrentLinkedQueue<>();
        manager.onNotice(notices::add);
        return notices;
    }

    static Notice awaitNotice(Queue<Notice> notices, Notice.Kind kind) {
        patiently().until(() -> notices.stream().anyMatch(notice -> notice.kind() == kind));
        return notices.stream()
                .filter(notice -> notice.kind() == kind)
                .findFirst()
                .orElseThrow();
    }

    Notice awaitNotice(Notice.Kind kind) {
        return awaitNotice(notices, kind);
    }

    /** Describes a subscription of a new manager with these settings. */
    SubscriptionBuilder<Job> subscriber(String settings) {
        return subscriber(rig.manager(settings));
    }

    SubscriptionBuilder<Job> subscriber(ConnectionManager subscriber) {
        return subscriber.subscribe(STREAM, Job.class).from(contact);
    }

    /** Submits so many small jobs, and returns the last sequence. */
    long submit(int count) {
        return submit(count, 0, 0);
    }

    long submit(int count, int arrayBytes, int bodyBytes) {
        return submit(count, arrayBytes, bodyBytes, AttrList.empty());
    }

    long submit(int count, int arrayBytes, int bodyBytes, AttrList attributes) {
        manager.connections().forEach(rig.route::assertRan);
        for (int i = 0; i < count; i++) {
            try (Block body = bodyBytes == 0 ? null : manager.allocate(bodyBytes, PATIENCE)) {
                if (body != null) {
                    body.put(0, Job.bytes(last + 1, bodyBytes));
                }
                last = publication.submit(new Job(last + 1, Job.bytes(last + 1, arrayBytes), body), attributes);
            }
        }
        return last;
    }

    /** Breaks the connections through a relay until that is resumed, and waits until no subscriber is left. */
    void separate(Relay relay) {
        relay.suspend();
        awaitNoSubscriber();
    }

    void awaitNoSubscriber() {
        patiently().until(() -> publication.subscribers() == 0);
    }

    void awaitHandled() {
        publication.awaitHandled(last, PATIENCE);
    }

    void assertUnhandled(long sequence) {
        assertThatThrownBy(() -> publication.awaitHandled(sequence, MOMENT.dividedBy(3)))
                .isInstanceOf(DeadlineException.class);
    }

    SubscriberStatistics onlyAccount() {
        List<SubscriberStatistics> accounts = publication.statistics();
        assertThat(accounts).hasSize(1);
        return accounts.get(0);
    }
}
