package io.tidegate.internal.channel.receive;

import io.tidegate.Contact;
import io.tidegate.TidegateException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The contacts and the folders that a subscription takes its stream from. It belongs to the loop. */
public final class DialledPublishers {
    private final SubscribedStream subscription;
    private final Map<Contact, Named> named = new LinkedHashMap<>();
    private final Map<Contact, PublisherFolder> folders = new LinkedHashMap<>();

    DialledPublishers(SubscribedStream subscription) {
        this.subscription = subscription;
    }

    /** Takes on a contact of a running subscription, unless that has it and it may still bring events. */
    public Answer add(Contact contact) {
        assert subscription.host.loop().inLoop();
        subscription.outcomes.checkOpen();
        return add(contact, true);
    }

    /** Leaves a contact, and returns whether it had that. */
    public boolean remove(Contact contact) {
        assert subscription.host.loop().inLoop();
        Named gone = named.remove(contact);
        if (gone != null) {
            gone.request.abandon();
            gone.forget();
            return true;
        }
        PublisherFolder folder =
                contact.file().map(Contact::folder).map(folders::remove).orElse(null);
        if (folder != null) {
            folder.abandon();
        }
        return folder != null;
    }

    /** Takes on the first contacts. All are expected before any can finish. */
    List<Answer> start(List<Contact> contacts) {
        subscription.outcomes.expect(this, false);
        List<Answer> answers =
                contacts.stream().map(contact -> add(contact, false)).toList();
        subscription.outcomes.forget(this);
        return answers;
    }

    /** Returns whether it dials a contact on its own account, so that a folder should leave that alone. */
    boolean isNamed(Contact contact) {
        return named.containsKey(contact);
    }

    void close() {
        folders.values().forEach(PublisherFolder::close);
    }

    private Answer add(Contact contact, boolean running) {
        if (contact.isFolder()) {
            return folders.computeIfAbsent(
                    contact,
                    unused ->
                            PublisherFolder.follow(subscription, contact.file().orElseThrow()));
        }
        Named known = named.get(contact);
        if (known != null && !known.request.isCancelled()) {
            return known.request;
        }
        var added = new Named(contact, running);
        named.put(contact, added);
        subscription.outcomes.expect(added, false);
        if (known != null) {
            known.forget();
        }
        added.request.dial();
        return added.request;
    }

    /** A publisher that the program has named. */
    private final class Named implements SubscribeRequest.Owner {
        final SubscribeRequest request;

        private final Contact contact;
        private final boolean added;
        /** Whether it failed before any stream came, and so has no position to be counted by. */
        private boolean lost;

        @SuppressWarnings("NullAway") // the request asks only for the contact until it is dialled
        Named(Contact contact, boolean added) {
            this.contact = contact;
            this.added = added;
            request = new SubscribeRequest(subscription, this, null);
        }

        @Override
        public Contact contact() {
            return contact;
        }

        @Override
        public boolean isFound() {
            return false;
        }

        @Override
        public void finished(SubscribeRequest over, @Nullable TidegateException failure) {
            if (added && over.wasRefused()) {
                // The call that added it throws, and the subscription is as it was.
                named.remove(contact, this);
                subscription.outcomes.forget(this);
            } else {
                subscription.outcomes.sourceDone(this, failure);
                countLoss(failure != null && !over.hasHadChannel());
            }
        }

        @Override
        public void changed(SubscribeRequest changed) {
            if (changed.isSingleAndDelivered()) {
                subscription.outcomes.sourceDelivered(this);
            }
        }

        void forget() {
            countLoss(false);
            subscription.outcomes.forget(this);
        }

        private void countLoss(boolean isLost) {
            if (lost != isLost) {
                lost = isLost;
                subscription.outcomes.countLoss(isLost);
            }
        }
    }
}
