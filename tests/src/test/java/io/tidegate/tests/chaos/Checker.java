package io.tidegate.tests.chaos;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Judges a run from its journals, by what docs/reference/streams.md promises. One thread owns it. */
final class Checker {
    static final String DISCONNECTED = "(overflow=disconnect)";

    /** Classes, compiled codecs and pooled queue pages stay on the heap, and a few constant buffers off it. */
    private static final Map<String, Long> ALLOWANCES = Map.of(Usage.HEAP, 4L << 20, Usage.DIRECT, 1L << 20);

    private final List<String> findings = new ArrayList<>();
    private final Map<String, Long> tally = new TreeMap<>();
    private final Map<String, List<Source>> sources = new TreeMap<>();
    private final List<Reading> readings = new ArrayList<>();
    private final Map<String, Reading> current = new HashMap<>();

    /** For each stream that has one, a run of its at-least-once subscriber, or a member of its group. */
    private final Map<String, Reading> keepers = new HashMap<>();

    /** The runs that were shut down, each with whether its close reported undelivered events. */
    private final Map<String, Boolean> shutDown = new HashMap<>();

    /** Takes the entries in order of time. */
    Checker(List<Entry> entries) {
        // A subscriber may see what came of a close before that has returned.
        entries.stream()
                .filter(entry -> entry.kind() == Entry.Kind.SHUT_DOWN)
                .forEach(entry -> shutDown.put(entry.run(), entry.flag(0)));
        entries.forEach(this::take);
        for (Reading reading : readings) {
            if (shutDown.containsKey(reading.run)) {
                reading.excuse();
            }
            reading.conclude(sources.getOrDefault(reading.stream, List.of()));
        }
        sources.values().forEach(runs -> runs.forEach(this::conclude));
    }

    static boolean leaks(String resource, long baseline, long use) {
        return use > baseline + ALLOWANCES.getOrDefault(resource, 0L);
    }

    /** How often each thing happened. */
    Map<String, Long> tally() {
        return tally;
    }

    /** Returns each broken promise, and each thing that happened less often than a proof needs. */
    List<String> findings(Map<String, Integer> least) {
        List<String> all = new ArrayList<>(findings);
        least.forEach((what, needed) -> {
            long count = tally.getOrDefault(what, 0L);
            if (count < needed) {
                all.add("too little: " + count + " of " + what + ", where a proof needs " + needed);
            }
        });
        return all;
    }

    void find(String kind, String what) {
        findings.add(kind + ": " + what);
    }

    void count(String what, long amount) {
        tally.merge(what, amount, Long::sum);
    }

    private void take(Entry entry) {
        String reader = entry.run() + " " + entry.subject();
        Reading reading = current.get(reader);
        switch (entry.kind()) {
            case SENT -> source(entry.subject(), entry.run()).sent.add(entry);
            case CONFIRMED -> confirmed(source(entry.subject(), entry.run()), entry.number(0));
            case ENDED -> source(entry.subject(), entry.run()).end(entry.number(0));
            case SUBSCRIBING -> subscribing(reader, new Reading(this, entry));
            case GOT -> reading.got(entry, source(entry.subject(), entry.text(0)));
            case DONE -> reading.done(entry, source(entry.subject(), entry.text(0)));
            case SUBSCRIBED, FINISHED, PUBLISHER_LOST -> {
                // A graph's source has no reading, nor has the stream that the graph publishes.
                if (reading != null) {
                    reading.told(entry);
                }
            }
            case SHUT_DOWN -> count("clean shutdowns", 1);
            case FAILURE -> failure(entry, reading);
            case PEER_LOST -> {
                count("connections lost", 1);
                if (entry.text(0).contains("protocol error")) {
                    find("failure", entry.toString());
                }
            }
            case FAULT -> fault(entry);
            case USAGE -> {
                count("measures of " + entry.subject(), 1);
                if (leaks(entry.subject(), entry.number(0), entry.number(1))) {
                    find(
                            "leak",
                            entry.subject() + " of " + entry.text(2) + " went from " + entry.number(0) + " to "
                                    + entry.number(1));
                }
            }
        }
    }

    private void subscribing(String reader, Reading reading) {
        readings.add(reading);
        current.put(reader, reading);
        if (reading.atLeastOnce) {
            keepers.put(reading.stream, reading);
        }
    }

    /** Nothing may be acknowledged before its receipt is finished, or before it is handled beyond a graph. */
    private void confirmed(Source source, long sequence) {
        source.owed = sequence;
        Reading keeper = keepers.get(source.stream);
        if (keeper != null && keeper.firstLacking(source.handled) <= sequence) {
            find(
                    "loss",
                    "event " + keeper.firstLacking(source.handled) + " of " + source
                            + " was confirmed before it was handled");
        }
    }

    private void fault(Entry entry) {
        count(entry.subject(), 1);
        if (entry.subject().equals(Plan.Kind.KILL_SUBSCRIBER.name())) {
            readings.stream().filter(it -> it.run.startsWith(entry.text(0))).forEach(Reading::excuse);
        }
    }

    /** Faults explain a lost peer and an overflow. They never last until {@code redial-timeout}. */
    private void failure(Entry entry, Reading reading) {
        boolean explained = entry.text(0).equals("PeerLostException")
                ? Set.of("redial-timeout", "malformed", "protocol error").stream()
                        .noneMatch(entry.text(1)::contains)
                : reading != null
                        && reading.mayBeDisconnected()
                        && entry.text(1).contains(DISCONNECTED);
        count("failures reported", 1);
        if (!explained) {
            find("failure", entry.toString());
        } else if (reading != null) {
            reading.told(entry);
        }
    }

    private Source source(String stream, String run) {
        List<Source> runs = sources.computeIfAbsent(stream, key -> new ArrayList<>());
        if (runs.stream().noneMatch(known -> known.run.equals(run))) {
            runs.add(new Source(stream, run, shutDown.getOrDefault(run, false)));
        }
        return runs.stream().filter(known -> known.run.equals(run)).findAny().orElseThrow();
    }

    /** A killed publisher takes with it what it held, but nothing that was confirmed or that a later event passed. */
    private void conclude(Source source) {
        count("events submitted", source.sent.size());
        Reading keeper = keepers.get(source.stream);
        if (keeper == null) {
            return;
        }
        int missing = keeper.firstLacking(source.handled);
        boolean passed = !source.gaveUp
                && !keeper.has(Plan.Trait.GROUPED)
                && keeper.firstLacking(source.delivered) < source.delivered.length();
        if (missing <= source.owed || passed) {
            find("loss", "event " + missing + " of " + source + " never reached its at-least-once subscriber");
        }
    }
}
