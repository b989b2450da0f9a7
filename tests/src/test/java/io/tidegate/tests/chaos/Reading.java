package io.tidegate.tests.chaos;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Follows one subscription through its journal, and checks each step. The checker's thread owns it. */
final class Reading {
    final String run;
    final String stream;

    private final Checker checker;
    private final String terms;
    private final boolean dials;
    private final boolean atLeastOnce;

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
        dials = subscribing.flag(1);
        atLeastOnce = terms.contains(Plan.AT_LEAST_ONCE);
    }

    boolean mayBeDisconnected() {
        return terms.contains("overflow=disconnect");
    }

    /** It was killed or disconnected, and so need not reach the end. */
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
        }
        Entry before = latest.put(source, event);
        boolean successor = dials && latestSource != null && latestSource != source;
        if (successor && before != null) {
            find("reordering", event, "follows an event of its publisher's successor");
        } else if (successor && !event.flag(5)) {
            find("loss", event, "does not tell of its publisher's restart");
        } else if (before != null && event.flag(5)) {
            find("miscount", event, "tells of a restart that did not happen");
        }
        latestSource = source;
        if (atLeastOnce) {
            checkAtLeastOnce(event, before, source);
        } else {
            checkAtMostOnce(event, before, source);
        }
    }

    /** It may go back, to repeat; it never skips. */
    private void checkAtLeastOnce(Entry event, Entry before, Source source) {
        int sequence = (int) event.number(1);
        if (source.handledAtLeastOnce.get(sequence)) {
            if (!event.flag(4)) {
                find("duplicate", event, "came again, and is not flagged");
            }
        } else if (sequence < source.handledAtLeastOnce.length()) {
            find("reordering", event, "first came after a later one");
        }
        if (before != null && sequence > before.number(1) + 1) {
            find("loss", event, "follows event " + before.number(1));
        } else if (before != null && event.number(3) != 0) {
            find("miscount", event, "tells of a gap, where there is none");
        }
        source.handledAtLeastOnce.set(sequence);
    }

    private void checkAtMostOnce(Entry event, Entry before, Source source) {
        long sequence = event.number(1);
        long accountedFrom = sequence - event.number(3);
        if (before == null) {
            if (accountedFrom > firstOwed(source)) {
                find("loss", event, "is the first, though event " + firstOwed(source) + " was owed");
            }
        } else if (sequence <= before.number(1)) {
            find(sequence == before.number(1) ? "duplicate" : "reordering", event, "follows " + before.number(1));
        } else if (accountedFrom != before.number(1) + 1) {
            find(accountedFrom > before.number(1) ? "loss" : "miscount", event, "follows " + before.number(1));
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
            if (source.ended && !atLeastOnce && source.owed - next + 1 > missedAtEnd) {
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
        return run + " on " + stream + " (" + terms + (dials ? ", dialling)" : ", dialled)");
    }
}
