package io.tidegate.tests.chaos;

import io.tidegate.tests.chaos.Plan.Trait;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Follows one subscription through its journal, and checks each step. The checker's thread owns it. */
final class Reading {
    final String run;
    final String stream;
    final boolean atLeastOnce;

    private final Checker checker;
    private final String terms;
    private final boolean dials;
    private final Set<Trait> traits = EnumSet.noneOf(Trait.class);
    private final long began;

    /** The latest event from each run of the publisher. */
    private final Map<Source, Entry> latest = new LinkedHashMap<>();

    private Source latestSource;
    private long since = Long.MAX_VALUE;
    private long lastLossNotice = Long.MIN_VALUE;
    private long missedAtEnd;
    private boolean finished;
    private boolean excused;

    Reading(Checker checker, Entry subscribing) {
        this.checker = checker;
        run = subscribing.run();
        stream = subscribing.subject();
        terms = subscribing.text(0);
        began = subscribing.time();
        Stream.of(Trait.values())
                .filter(trait -> subscribing.values().toString().contains(trait.name()))
                .forEach(traits::add);
        dials = subscribing.flag(1) && !has(Trait.RELAYED);
        atLeastOnce = terms.contains(Plan.AT_LEAST_ONCE);
    }

    boolean has(Trait trait) {
        return traits.contains(trait);
    }

    /** Returns the first event that it wants and that is not among these. */
    int firstLacking(BitSet events) {
        int sequence = events.nextClearBit(1);
        while (!wants(sequence)) {
            sequence = events.nextClearBit(sequence + 1);
        }
        return sequence;
    }

    boolean mayBeDisconnected() {
        return terms.contains("overflow=disconnect");
    }

    /** It was killed, shut down or disconnected, and so need not reach the end. */
    void excuse() {
        excused = true;
    }

    void told(Entry entry) {
        switch (entry.kind()) {
            case SUBSCRIBED -> since = entry.time();
            case FINISHED -> finished = true;
            case PUBLISHER_LOST -> lastLossNotice = entry.time();
            default -> {
                String message = entry.text(1);
                excused |= message.contains(Checker.DISCONNECTED);
                if (message.endsWith(" of its events were missed")) {
                    missedAtEnd = Long.parseLong(message.replaceAll(".* (\\d+) of its events were missed", "$1"));
                }
            }
        }
    }

    void got(Entry event, Source source) {
        long sequence = event.number(1);
        checker.count("events checked", 1);
        checker.count("events " + terms.substring(terms.indexOf('=') + 1, terms.indexOf(',')), 1);
        checker.count("events with blocks", event.text(2).contains("+") ? 1 : 0);
        checker.count("events reported missed", event.number(3));
        checker.count("events redelivered", event.flag(4) ? 1 : 0);
        if (!source.hasSent(sequence, event.text(2))) {
            find("corruption", event, "was not submitted so");
            return;
        } else if (!wants(sequence)) {
            find("corruption", event, "does not pass the filter");
        }
        traits.forEach(trait -> checker.count("events " + trait, 1));
        checker.count(
                "events retained",
                dials && !atLeastOnce && source.sent.get((int) sequence - 1).time() < began ? 1 : 0);
        Entry before = latest.put(source, event);
        boolean successor = dials && latestSource != null && latestSource != source;
        if (successor && before != null) {
            find("reordering", event, "follows an event of its publisher's successor");
        } else if (successor && !event.flag(5)) {
            find("loss", event, "does not tell of its publisher's restart");
        } else if (before != null && event.flag(5) && !(atLeastOnce && has(Trait.RELAYED))) {
            // The process of the graph that relays at least once is itself restarted.
            find("miscount", event, "tells of a restart that did not happen");
        }
        latestSource = source;
        if (atLeastOnce) {
            checkAtLeastOnce(event, before, source);
        } else {
            checkAtMostOnce(event, before, source);
        }
    }

    /** A receipt is about to be finished, and its event must still be whole. */
    void done(Entry receipt, Source source) {
        if (!source.hasSent(receipt.number(1), receipt.text(2))) {
            checker.find(
                    "corruption", "at " + this + ", event " + receipt.number(1) + " changed while it was deferred");
        } else if (atLeastOnce) {
            source.handled.set((int) receipt.number(1));
        }
    }

    /**
     * It may go back, to repeat; it skips only what a close gave up, and is told of that. But a member sees only its share, and a graph that was restarted repeats
     * under new numbers, perhaps between its predecessor's last events.
     */
    private void checkAtLeastOnce(Entry event, Entry before, Source source) {
        int sequence = (int) event.number(1);
        boolean grouped = has(Trait.GROUPED);
        if (!event.flag(4) && !has(Trait.RELAYED) && (grouped ? source.unflagged : source.delivered).get(sequence)) {
            find("duplicate", event, "came again, and is not flagged");
        } else if (!grouped && !source.delivered.get(sequence) && sequence < source.delivered.length()) {
            find("reordering", event, "first came after a later one");
        }
        if (before != null
                && !grouped
                && !has(Trait.RELAYED)
                && wanted(before.number(1) + 1, sequence) > (source.gaveUp ? event.number(3) : 0)) {
            find("loss", event, "follows event " + before.number(1));
        } else if (before != null && event.number(3) != 0 && !source.gaveUp) {
            find("miscount", event, "tells of a gap, where there is none");
        }
        source.delivered.set(sequence);
        if (!event.flag(4)) {
            source.unflagged.set(sequence);
        }
        if (!has(Trait.DEFERRED)) {
            source.handled.set(sequence);
        }
    }

    private boolean wants(long sequence) {
        return !has(Trait.FILTERED) || Plan.passesFilter(sequence);
    }

    /** Counts the events that it wants, from one sequence up to but without another. */
    private long wanted(long from, long to) {
        return LongStream.range(from, to).filter(this::wants).count();
    }

    /** With a filter, a gap counts the events that pass, and may count those that would not have. */
    private void checkAtMostOnce(Entry event, Entry before, Source source) {
        long sequence = event.number(1);
        long missed = event.number(3);
        if (before == null) {
            if (missed < wanted(firstOwed(source), sequence)) {
                find("loss", event, "is the first, though event " + firstOwed(source) + " was owed");
            }
        } else if (sequence <= before.number(1)) {
            find(sequence == before.number(1) ? "duplicate" : "reordering", event, "follows " + before.number(1));
        } else if (missed < wanted(before.number(1) + 1, sequence)) {
            find("loss", event, "follows " + before.number(1));
        } else if (missed >= sequence - before.number(1)) {
            find("miscount", event, "follows " + before.number(1));
        }
    }

    /** A publisher that dials may have given a predecessor's events up, and then it is the one that is told. */
    private long firstOwed(Source source) {
        long first = source.firstAfter(since);
        return dials || first == 1 ? first : Long.MAX_VALUE;
    }

    /** Checks what no later event could tell of. */
    void conclude(List<Source> sources) {
        if (excused) {
            return;
        }
        if (!finished) {
            checker.find("loss", this + " never came to the end");
        }
        for (Source source : sources) {
            Entry last = latest.get(source);
            long next = last != null ? last.number(1) + 1 : firstOwed(source);
            if (source.ended && !atLeastOnce && wanted(next, source.owed + 1) > missedAtEnd) {
                checker.find("loss", this + " was not told that it missed the events from " + next + " of " + source);
            } else if (!source.ended && last != null && lastLossNotice < last.time()) {
                checker.find("loss", this + " was not told that it lost " + source);
            }
        }
    }

    private void find(String kind, Entry event, String what) {
        checker.find(
                kind,
                "at " + this + ", event " + event.number(1) + " of " + event.text(0) + " (missed " + event.number(3)
                        + ") " + what);
    }

    @Override
    public String toString() {
        return run + " on " + stream + " (" + terms + (dials ? ", dialling" : ", dialled")
                + (traits.isEmpty() ? ")" : ", " + traits + ")");
    }
}
