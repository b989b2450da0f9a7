package io.tidegate.internal.client;

import io.tidegate.DeadlineException;
import io.tidegate.HandlerException;
import io.tidegate.PeerLostException;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.channel.send.PublishedStream;
import io.tidegate.internal.loop.Flusher;
import io.tidegate.internal.memory.PooledBlock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongPredicate;

/** One publication in a {@link History}: the real writer and stream, beside a record of what the program was told. */
final class SimulatedPublication {
    /** The event type. One with a long {@code pad} is pulled. */
    public record Reading(int publication, long sequence, int key, String pad) {}

    final int id;
    final SimulatedManager manager;
    final String name;
    final PublishedStream stream;

    /** Each event's key, and the gap that was reported before it, by sequence less one. */
    final List<Integer> keys = new ArrayList<>();

    final List<Long> gaps = new ArrayList<>();

    /** For each subscriber that must handle its events: the sequence after which it must. */
    final Map<SimulatedSubscriber.Role, Long> owed = new LinkedHashMap<>();

    /** The last sequence that each must handle, if it has been given up, with a notice. */
    final Map<SimulatedSubscriber.Role, Long> owedUntil = new HashMap<>();

    boolean ended;
    boolean closed;
    boolean released;

    /** Whether any call has thrown for a subscriber, so that the program knows that not all is handled. */
    boolean told;

    private final History history;
    private final EventWriter<Reading> writer;
    private long nextGap;

    SimulatedPublication(History history, SimulatedManager manager, String name, AttrList settings) {
        this.history = history;
        this.manager = manager;
        this.name = name;
        id = history.publications.size();
        history.publications.add(this);
        stream = manager.published.prepare(name, Reading.class, settings);
        writer = new EventWriter<>(
                stream,
                Reading.class,
                manager.loop,
                new FlushPolicy.PauseTimer(),
                target -> () -> flushUntilPaused(target));
    }

    private void flushUntilPaused(Flusher.BusyTarget target) {
        manager.loop.execute(() -> {
            if (target.flushBatch()) {
                flushUntilPaused(target);
            }
        });
    }

    boolean takesEvents() {
        return manager.alive && !ended && !closed;
    }

    /** Tries to submit an event, and returns false if that would have had to wait. */
    boolean submit() {
        int key = history.random.nextInt(3);
        var event = new Reading(
                id,
                keys.size() + 1,
                key,
                "x".repeat((history.isWorkQueue ? 0 : history.pick(0, 0, 20, 200, 1000, 3000))));
        var sequence = new AtomicLong();
        try {
            manager.loop.outside(() -> {
                sequence.set(writer.tryInPlace(event));
                sequence.compareAndSet(
                        0, sequence.get() != 0 ? 0 : writer.write(event, AttrList.empty(), new Impatient()));
            });
        } catch (PeerLostException e) {
            told = true;
            return true;
        } catch (DeadlineException noMemory) {
            sequence.set(0);
        }
        history.note(
                () -> this + " submits " + sequence + " with key " + key + " and " + event.pad.length() + " bytes");
        if (sequence.get() == 0) {
            History.check(history.hasLosslessSubscriber(), () -> this + " waits for lossy subscribers alone");
            return false;
        }
        History.check(sequence.get() == event.sequence, () -> this + " numbered an event " + sequence);
        keys.add(key);
        gaps.add(nextGap);
        nextGap = 0;
        return true;
    }

    void reportGap() {
        nextGap += 5;
        writer.reportGap(5, false);
    }

    void finish(boolean end) {
        history.note(() -> this + (end ? " ends" : " closes"));
        manager.loop.outside(() -> writer.finish(end));
        ended |= end;
        closed |= !end;
    }

    /** Completes the closing, if nobody need be waited for or the time is up, and returns whether it is complete. */
    boolean release(boolean timeIsUp) {
        if (closed && !released && manager.alive && (timeIsUp || stream.status.unsettled(false) == null)) {
            history.note(() -> this + " is released");
            stream.release("in time");
            released = true;
            try {
                stream.status.checkDelivered();
            } catch (TidegateException e) {
                told = true;
            }
            try {
                stream.status.behind(keys.size(), new HashSet<>());
            } catch (TidegateException e) {
                // Such an event was delivered, so closing does not throw for it. It may be counted behind another
                // failure.
                told |= e instanceof HandlerException || e.getMessage().contains(" more");
            }
            checkHandled(keys.size(), true);
        }
        return released;
    }

    /** Does what {@code awaitHandled} does, and checks its answer. */
    void askIfHandled() {
        long sequence = history.random.nextInt(keys.size() + 1);
        try {
            if (stream.status.behind(sequence, new HashSet<>()) == null) {
                checkHandled(sequence, false);
            }
        } catch (TidegateException e) {
            told = true;
        }
    }

    private void checkHandled(long upTo, boolean atLeastOnceOnly) {
        if (told) {
            return;
        }
        owed.forEach((role, after) -> {
            long last = Math.min(upTo, owedUntil.getOrDefault(role, upTo));
            for (long sequence = after + 1;
                    sequence <= last && (role.isAtLeastOnce() || !atLeastOnceOnly);
                    sequence++) {
                long which = sequence;
                History.check(
                        !role.wants(keys.get((int) sequence - 1)) || role.hasFinished(this, sequence),
                        () -> this + " was told that event " + which + " is handled, but " + role
                                + " has not handled it");
            }
        });
    }

    @Override
    public String toString() {
        return manager + "/" + name + "#" + id;
    }

    private final class Impatient implements EventWriter.Patience {
        @Override
        public LongPredicate beginWait() {
            return seen -> stream.status.blocker() == null;
        }

        @Override
        public PooledBlock allocate(long length) {
            PooledBlock block = manager.memory.tryAllocate(length);
            if (block == null) {
                manager.loop.inside(() -> manager.published.giveWay(manager.memory.pool(), length));
                block = manager.memory.tryAllocate(length);
            }
            if (block == null) {
                throw new DeadlineException("no room");
            }
            return block;
        }
    }
}
