package io.tidegate.internal.client;

import io.tidegate.Contact;
import io.tidegate.HandlerException;
import io.tidegate.Receipt;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.channel.SubscribeOptions;
import io.tidegate.internal.channel.receive.Answer;
import io.tidegate.internal.channel.receive.HeldEvent;
import io.tidegate.internal.channel.receive.SubscribedStream;
import io.tidegate.internal.channel.receive.SubscriptionOutcomes;
import io.tidegate.internal.settings.Keys;
import io.tidegate.internal.wire.StreamNames;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;

/** One run of a subscribing process in a {@link History}: the real reader and stream, and a model of what it must see. */
final class SimulatedSubscriber implements SubscribedStream.Taker {
    /** What a subscriber is, through all its restarts. Members of a group share {@code finished}. */
    record Role(
            int index,
            Contact contact,
            boolean listens,
            String stream,
            int rejectedKey,
            String group,
            AttrList settings,
            boolean isLossless,
            boolean isAtLeastOnce,
            Set<Long> finished) {
        boolean wants(int key) {
            return key != rejectedKey;
        }

        boolean hasFinished(SimulatedPublication publication, long sequence) {
            return finished.contains(publication.id * 100_000L + sequence);
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Role role && role.index == index;
        }

        @Override
        public int hashCode() {
            return index;
        }

        @Override
        public String toString() {
            return "role " + index;
        }
    }

    final Role role;
    final SimulatedManager manager;

    /** For each publication of which it must hear: the last sequence that it has seen, or need not see. */
    final Map<SimulatedPublication, Long> reached = new LinkedHashMap<>();

    /** The publishing processes that have had its request. */
    final Set<SimulatedManager> askedAt = new HashSet<>();

    boolean closed;

    /** Whether any wait has thrown, so that the program knows that something is amiss. */
    private boolean told;

    private final History history;
    private final SubscribedStream stream;
    private final EventReader reader;
    private final List<Deferred> receipts = new ArrayList<>();
    private final Set<Long> seen = new HashSet<>();

    private final Set<SimulatedPublication> superseded = new HashSet<>();
    private final Set<SimulatedPublication> heardFrom = new HashSet<>();
    private final List<Answer> requests;
    private SimulatedPublication.Reading inHand;
    private boolean awake;

    private record Deferred(Receipt receipt, long event) {}

    SimulatedSubscriber(History history, Role role, SimulatedManager manager) {
        this.history = history;
        this.role = role;
        this.manager = manager;
        String where = role.rejectedKey < 0 ? "" : "key != " + role.rejectedKey;
        var spec = new SubscribedStream.Spec(
                role.stream,
                SimulatedPublication.Reading.class,
                role.settings,
                role.listens ? List.of() : List.of(History.PUBLISHER),
                SubscribeOptions.of(role.settings, where, role.group));
        stream = new SubscribedStream(manager.subscribed, spec, this);
        reader = new EventReader(stream, manager::lease);
        requests = stream.start();
    }

    boolean isRunning() {
        return manager.alive && !closed;
    }

    boolean wasAnswered() {
        try {
            return requests.stream().allMatch(Answer::isAnswered);
        } catch (TidegateException e) {
            return false;
        }
    }

    boolean takes(SimulatedPublication publication) {
        return StreamNames.matches(role.stream, publication.name);
    }

    @Override
    public void wake() {
        awake = true;
    }

    @Override
    public void deadLetter(HeldEvent event, String reason) {
        manager.loop.execute(() -> event.letterSent(null));
    }

    /** Finishes or takes one event, and returns whether there was any. Unless it is calm, it may defer or throw. */
    boolean step(boolean calm) {
        boolean busy = isRunning() && (inHand != null || awake);
        if (busy) {
            manager.loop.outside(inHand != null ? () -> handle(calm) : this::take);
        }
        return busy;
    }

    /** Finishes any one receipt, and returns whether there was one. */
    boolean finishReceipt(boolean calm) {
        if (receipts.isEmpty() || !manager.alive) {
            return false;
        }
        Deferred deferred = receipts.remove(history.random.nextInt(receipts.size()));
        boolean fails = !calm && history.chance(15);
        history.note(() -> manager + (fails ? " fails " : " finishes ") + deferred.event);
        if (fails) {
            manager.loop.outside(() -> deferred.receipt.fail(new IllegalStateException("planned")));
        } else {
            role.finished.add(deferred.event);
            manager.loop.outside(deferred.receipt::done);
        }
        return true;
    }

    /** Its process is stopped for a long time, and goes on. */
    void pause() {
        history.note(() -> manager + " pauses");
        manager.pauses++;
    }

    void close(boolean keepsPlace) {
        if (history.fault == PlantedFault.CLOSING_HANDLES_THE_EVENT_IN_HAND) {
            reader.settle();
        }
        closed = true;
        stream.outcomes.close();
        reader.closeBlocks();
        stream.close(keepsPlace);
        manager.leave();
    }

    /** Checks, once all is over, that it has had each event or been told that it has not; and that it waits no more. */
    void checkAtEnd() {
        takeFailures();
        if (told || !role.group.isEmpty()) {
            return;
        }
        reached.forEach((publication, last) -> {
            // Of a process that died before anything of it came, nobody can know.
            boolean knowable = publication.manager == history.publisher || heardFrom.contains(publication);
            for (int i = last.intValue();
                    knowable && i < publication.keys.size() && !superseded.contains(publication);
                    i++) {
                int sequence = i + 1;
                History.check(
                        !role.wants(publication.keys.get(i))
                                || (role.isAtLeastOnce && role.hasFinished(publication, sequence)),
                        () -> manager + " never hears of event " + sequence + " of " + publication);
            }
        });
        boolean single = !role.listens && !StreamNames.isPattern(role.stream);
        if (single && reached.keySet().stream().anyMatch(publication -> publication.manager == history.publisher)) {
            History.check(
                    stream.outcomes.hasEnded(SubscriptionOutcomes.ALL), () -> manager + " waits for ever for the end");
        }
    }

    private void takeFailures() {
        try {
            requests.forEach(Answer::isAnswered);
            stream.outcomes.endsNext(false);
        } catch (HandlerException own) {
            takeFailures();
        } catch (TidegateException e) {
            told = true;
        }
    }

    private void take() {
        Object taken = reader.take();
        awake = taken != null;
        if (taken instanceof SimulatedPublication.Reading event) {
            inHand = event;
            history.note(() -> manager + " takes " + idOf(event) + ", missed " + reader.missed()
                    + (reader.redelivered() ? ", redelivered" : "") + (reader.restarted() ? ", restarted" : ""));
            check(event, history.publications.get(event.publication()));
        }
    }

    private void handle(boolean calm) {
        long event = idOf(inHand);
        inHand = null;
        if (!calm && history.chance(history.deferring)) {
            history.note(() -> manager + " defers " + event);
            receipts.add(new Deferred(reader.defer(), event));
        } else if (!calm && history.chance(history.throwing)) {
            history.note(() -> manager + " throws on " + event);
            reader.handlerThrew(new IllegalStateException("planned"));
        } else {
            history.note(() -> manager + " handles " + event);
            role.finished.add(event);
        }
        reader.settle();
    }

    private void check(SimulatedPublication.Reading event, SimulatedPublication source) {
        long sequence = event.sequence();
        String what = manager + " got event " + sequence + " of " + source;
        History.check(
                sequence == reader.sequence()
                        && source.name.equals(reader.stream())
                        && event.pad().chars().allMatch(x -> x == 'x'),
                () -> what + " with other contents");
        History.check(role.wants(event.key()), () -> what + ", which its filter rejects");
        boolean repeat = !seen.add(idOf(event));
        heardFrom.add(source);
        // Any other subscriber may come to the same event again through another place.
        if (history.retainsNothing() && !(role.group + role.settings.get(Keys.SUBSCRIBER)).isEmpty()) {
            Set<Long> unflagged = history.takenBy.computeIfAbsent(role.finished, unused -> new HashSet<>());
            History.check(
                    reader.redelivered() || unflagged.add(idOf(event)),
                    () -> what + " after another had, with no flag");
        }
        if (!role.group.isEmpty()) {
            return; // a new place may offer retained events again, and members see no order
        }
        History.check(!repeat || reader.redelivered(), () -> what + " twice, with no flag");
        if (reader.restarted()) {
            reached.keySet().stream()
                    .filter(other -> other.name.equals(source.name) && other.id < source.id)
                    .forEach(superseded::add);
        }
        Long last = reached.get(source);
        if (last != null && sequence > last) {
            long skipped = LongStream.range(last + 1, sequence)
                    .filter(i -> role.wants(source.keys.get((int) i - 1))
                            && !(role.isAtLeastOnce && role.hasFinished(source, i)))
                    .count();
            long upstream = source.gaps.get((int) sequence - 1);
            takeFailures();
            History.check(
                    told || reader.missed() >= skipped + (repeat ? 0 : upstream),
                    () -> what + " with missed() " + reader.missed() + ", after " + skipped + " were skipped and "
                            + upstream + " lost upstream");
            boolean exact = history.isUndisturbed && role.rejectedKey < 0 && seen.contains(source.id * 100_000L + last);
            long all = sequence
                    - last
                    - 1
                    + source.gaps.subList(last.intValue(), (int) sequence).stream()
                            .mapToLong(Long::longValue)
                            .sum();
            boolean bounded = !role.isAtLeastOnce
                    && history.publications.size() == 1
                    && source.gaps.stream().allMatch(gap -> gap == 0)
                    && seen.contains(source.id * 100_000L + last);
            History.check(
                    !bounded || reader.missed() <= all,
                    () -> what + " with missed() " + reader.missed() + ", which counts events that it has had");
            History.check(
                    !exact || reader.missed() == all,
                    () -> what + " with missed() " + reader.missed() + ", not " + all);
        }
        reached.merge(source, sequence, Math::max);
    }

    private static long idOf(SimulatedPublication.Reading event) {
        return event.publication() * 100_000L + event.sequence();
    }
}
