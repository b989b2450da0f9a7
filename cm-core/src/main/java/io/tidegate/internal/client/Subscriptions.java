package io.tidegate.internal.client;

import io.tidegate.ClosedException;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.Handler;
import io.tidegate.Subscription;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.channel.receive.Answer;
import io.tidegate.internal.channel.receive.SubscribedStream;
import io.tidegate.internal.channel.receive.SubscribedStreams;
import io.tidegate.internal.channel.receive.SubscriptionOutcomes;
import io.tidegate.internal.format.Codecs;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.settings.Keys;
import io.tidegate.internal.wire.StreamNames;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongFunction;

/** A manager's subscriptions, as the program makes and closes them. Thread-safe. */
public final class Subscriptions {
    final Loop loop;
    final SubscribedStreams streams;
    final LongFunction<PooledBlock> inlineMemory;
    final DeliveryPool delivery;
    final DeadLetters deadLetters;

    private final Set<Subscriber<?>> open = ConcurrentHashMap.newKeySet();

    /** The loop's. */
    private boolean closed;

    /** {@code inlineMemory} leases blocks for bytes that came inline. */
    public Subscriptions(
            Loop loop,
            SubscribedStreams streams,
            LongFunction<PooledBlock> inlineMemory,
            Publications publications,
            AttrList settings) {
        this.loop = loop;
        this.streams = streams;
        this.inlineMemory = inlineMemory;
        delivery = new DeliveryPool(loop);
        deadLetters = new DeadLetters(publications, settings);
    }

    public <T> SubscriptionBuilder<T> builder(String stream, Class<T> type, AttrList settings) {
        Codecs.check(type);
        String letters = settings.get(Keys.DEAD_LETTER);
        if (!letters.isEmpty()) {
            StreamNames.check(letters, "dead-letter stream");
        }
        // A letter that fails must not come round again.
        AttrList own = stream.equals(letters) ? settings.with(Keys.DEAD_LETTER, "") : settings;
        return new Builder<>(this, StreamNames.checkPattern(stream), type, own);
    }

    /** Closes them all, letting running handlers finish by one deadline. */
    public void close(Deadline deadline) {
        loop.call(() -> closed = true);
        List<Subscriber<?>> closing = List.copyOf(open);
        closing.forEach(subscriber -> subscriber.outcomes.close());
        closing.forEach(subscriber -> subscriber.finishClose(deadline));
        delivery.close();
        deadLetters.close();
    }

    /** Starts a subscription, and waits until its publishers have acknowledged it. */
    <T> Subscription<T> start(SubscribedStream.Spec spec, Subscriber.Mode mode, Handler.WithInfo<? super T> handler) {
        if (!spec.publishers().isEmpty()) {
            loop.checkMayWait("subscribing");
        }
        var subscriber = new Subscriber<T>(this, spec, mode, handler);
        List<Answer> requests = new ArrayList<>();
        loop.call(() -> {
            register(subscriber);
            requests.addAll(subscriber.stream.start());
        });
        try {
            if (!loop.inLoop()) {
                awaitAnswers(requests, subscriber.outcomes);
            }
            return subscriber;
        } catch (RuntimeException e) {
            subscriber.close();
            throw e;
        }
    }

    /** In the loop. */
    void forget(Subscriber<?> subscriber) {
        if (open.remove(subscriber) && subscriber.mode == Subscriber.Mode.INLINE) {
            loop.countInlineHandlers(-1);
        }
    }

    /** One publisher that is not reached does not fail the others. The subscription's waits tell of it. */
    private void awaitAnswers(List<Answer> answers, SubscriptionOutcomes outcomes) {
        List<DeadlineException> absent = new ArrayList<>();
        for (Answer answer : answers) {
            try {
                awaitAnswer(answer, outcomes);
            } catch (DeadlineException e) {
                absent.add(e);
            }
        }
        if (!absent.isEmpty() && absent.size() == answers.size()) {
            throw absent.get(0);
        }
    }

    /** Returns a contact as a folder, if that is what it names. It blocks on the disk. */
    static Contact resolve(Contact contact) {
        return contact.file().filter(Files::isDirectory).map(Contact::folder).orElse(contact);
    }

    /** The dial keeps the deadline, and after it, the connection's heartbeat. */
    void awaitAnswer(Answer request, SubscriptionOutcomes outcomes) {
        for (long seen = outcomes.changed.epoch(); !request.isAnswered(); seen = outcomes.changed.epoch()) {
            outcomes.checkOpen();
            loop.sleep(outcomes.changed, seen, Long.MAX_VALUE);
        }
    }

    private void register(Subscriber<?> subscriber) {
        if (closed) {
            throw new ClosedException("the manager is closed");
        }
        open.add(subscriber);
        if (subscriber.mode == Subscriber.Mode.INLINE) {
            loop.countInlineHandlers(1);
        } else if (subscriber.mode == Subscriber.Mode.HANDLER) {
            delivery.prepare();
        }
    }
}
