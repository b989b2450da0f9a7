package io.tidegate.internal.channel.receive;

import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.PeerLostException;
import io.tidegate.Subscription;
import io.tidegate.TidegateException;
import io.tidegate.internal.base.Text;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.LoopScheduler;
import io.tidegate.internal.loop.Timer;
import io.tidegate.internal.task.Helpers;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows a folder of contact files, and has a request standing at each listener there. It polls, as a network file system
 * tells of no changes. It belongs to the loop, but for {@link #isAnswered}.
 */
final class PublisherFolder implements Answer {
    private static final Logger LOG = LoggerFactory.getLogger(Subscription.class);
    private static final long POLL_NANOS = 200_000_000;
    /** Listing a large or slow folder takes no more than one part in so many of the time. */
    private static final int PAUSE_PER_LISTING = 20;
    /** How long a file that does not answer holds up the start and the end. It is most likely a dead process's. */
    private static final Duration GRACE = Duration.ofSeconds(2);

    private static final Duration HINT_AFTER = Duration.ofSeconds(3);

    private final SubscribedStream subscription;
    private final Path folder;
    private final LoopScheduler loop;
    private final Timer poll;
    private final Map<Path, Member> members = new LinkedHashMap<>();
    private @Nullable Deadline hint;
    private boolean listed;
    private boolean unreadable;
    private boolean hadStream;
    private boolean closed;
    private volatile boolean answered;

    private PublisherFolder(SubscribedStream subscription, Path folder) {
        this.subscription = subscription;
        this.folder = folder;
        loop = subscription.host.loop();
        poll = loop.timer(this::list);
        hint = loop.deadline(HINT_AFTER);
    }

    static PublisherFolder follow(SubscribedStream subscription, Path folder) {
        var followed = new PublisherFolder(subscription, folder);
        subscription.outcomes.expect(followed, true);
        followed.list();
        return followed;
    }

    @Override
    public boolean isAnswered() {
        return answered;
    }

    /** Stops looking. The subscription ends its requests. */
    void close() {
        closed = true;
        answered = true;
        poll.cancel();
        subscription.outcomes.changed.raise();
    }

    /** Stops looking, and leaves its publishers. */
    void abandon() {
        close();
        members.values().forEach(Member::abandon);
        subscription.outcomes.forget(this);
    }

    private void list() {
        Helpers.run(() -> {
            long start = loop.now();
            try {
                Map<Path, ContactListing.Version> files = ContactListing.of(folder);
                loop.execute(() -> take(files));
            } catch (IOException | RuntimeException e) {
                loop.execute(() -> cannotList(e));
            }
            long pause = Math.max(POLL_NANOS, PAUSE_PER_LISTING * (loop.now() - start));
            loop.execute(() -> poll.set(closed ? Long.MAX_VALUE : pause));
        });
    }

    private void take(Map<Path, ContactListing.Version> files) {
        if (closed) {
            return;
        }
        for (Path file : files.keySet()) {
            if (!subscription.publishers.isNamed(Contact.of(file))) {
                members.computeIfAbsent(file, Member::new);
            }
        }
        List.copyOf(members.values()).forEach(member -> member.update(files.get(member.file)));
        listed = true;
        unreadable = false;
        review();
        if (hint != null && hint.remaining() == 0 && !hadStream) {
            hint = null;
            LOG.warn(
                    "still waiting for stream {} in the folder {}, where the number of *{} files is {}",
                    subscription.name,
                    Text.printable(folder.toString()),
                    ContactListing.SUFFIX,
                    files.size());
        }
    }

    private void cannotList(Exception cause) {
        if (!unreadable && !closed) {
            unreadable = true;
            listed = true;
            subscription.outcomes.failed(
                    new TidegateException(Text.printable("cannot list the folder " + folder + ": " + cause), cause));
            review();
        }
    }

    private void review() {
        if (closed || !listed) {
            return;
        }
        boolean expecting = false;
        boolean open = false;
        boolean delivered = true;
        for (Member member : members.values()) {
            SubscribeRequest request = member.request;
            if (request != null) {
                expecting |= !request.isSettled() && member.grace.remaining() > 0;
                open |= request.hasOpenStreams();
                delivered &= request.isDelivered();
            }
        }
        hadStream |= open;
        answered |= !expecting;
        subscription.outcomes.folderChanged(this, !expecting && delivered, !expecting && !open);
    }

    /** One file, and the request at whoever listens there. */
    private final class Member implements SubscribeRequest.Owner {
        final Path file;

        @Nullable
        SubscribeRequest request;

        Deadline grace = loop.deadline(Duration.ZERO);

        private ContactListing.@Nullable Version version;
        private boolean later;
        /** Whether this version of the file has refused, or failed; and whether it has been said not to answer. */
        private boolean failed;

        private boolean warned;

        Member(Path file) {
            this.file = file;
        }

        void update(ContactListing.@Nullable Version now) {
            if (now != null && !now.equals(version)) {
                grace = loop.deadline(GRACE);
                failed = false;
                warned = false;
            }
            version = now;
            SubscribeRequest former = request;
            if (former != null && !former.isCancelled()) {
                later |= answered && !former.isSettled();
                if (now == null && !former.isSettled()) {
                    former.cancel(false);
                }
            } else if (now != null && !failed) {
                later = listed;
                request = new SubscribeRequest(subscription, this, former);
                request.dial();
            } else if (now == null && (former == null || !former.isResumable())) {
                members.remove(file);
            }
        }

        void abandon() {
            if (request != null) {
                request.abandon();
            }
        }

        @Override
        public Contact contact() {
            return Contact.of(file);
        }

        @Override
        public boolean isFound() {
            return true;
        }

        @Override
        public boolean cameLater() {
            return later;
        }

        @Override
        public void finished(SubscribeRequest over, @Nullable TidegateException failure) {
            if (failure instanceof DeadlineException) {
                if (!warned) {
                    LOG.warn("{}; it is dialled for as long as its file is there", failure.getMessage());
                }
                warned = true;
            } else if (failure != null) {
                // One that was lost may be back at any time, but one that refuses will do so again.
                failed = !(failure instanceof PeerLostException);
                warned = true;
                subscription.outcomes.failed(failure);
            }
        }

        @Override
        public void changed(SubscribeRequest changed) {
            review();
        }
    }
}
