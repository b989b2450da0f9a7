package io.tidegate.tests.chaos;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * All that follows from a seed: who dials, on what terms, and which faults come in which order. Immutable.
 *
 * <p>Each publisher has one stream for each subscriber, which that one takes at least once and the others at most once.
 * So every stream fans out to mixed terms, and no replacement can be mistaken for another. A further stream goes to a
 * group of all subscribers, and two to a pattern. The first publisher has two more, which graphs relay back to it. It and
 * the first subscriber are never killed, so that a leak has the whole run to grow in.
 */
record Plan(long seed) {
    static final List<String> PUBLISHERS = List.of("p0", "p1");
    static final List<String> SUBSCRIBERS = List.of("s0", "s1", "s2");
    static final List<String> SURVIVORS = List.of("p0", "s0");
    static final List<String> NODES = List.of("p0", "p1", "s0", "s1", "s2");
    static final String DEFERRING_MEMBER = "s1";
    static final String AT_LEAST_ONCE = "delivery=at-least-once";

    static final String FILTER = "sequence % 3 != 0";
    static final int RETAINED = 12;

    /** The first survives to pass on its gaps. The second is killed with events on their way. */
    static final List<Detour> DETOURS = List.of(
            new Detour("p0.view", "s0", "overflow=drop-oldest, queue=64KiB"),
            new Detour("p0.feed", "s1", AT_LEAST_ONCE + ", queue=256KiB"));

    /** Some faults last longer than this, and some do not. */
    private static final int PEER_TIMEOUT_MILLIS = 1000;

    /** What a new process's start takes of a run's length. */
    private static final int RESTART_MILLIS = 1000;

    private static final List<String> SCHEDULES = List.of(
            "pull.period=200ms, pull.windows=0ms..90ms", "pull.chunk=64KiB, pull.rate=80MB", "pull.order=oldest");

    enum Kind {
        KILL_PUBLISHER,
        KILL_SUBSCRIBER,
        /** Sends SIGTERM, on which a shutdown hook closes the manager. */
        TERMINATE_PUBLISHER,
        TERMINATE_SUBSCRIBER,
        STOP,
        /** Breaks a link, which works again at once. */
        CUT,
        /** Breaks a link, and keeps it down. */
        OUTAGE,
        /** Holds a link's bytes back, and then lets them through. */
        STALL,
        /** Loses a link's bytes, and then breaks it. */
        SWALLOW;

        boolean restarts() {
            return compareTo(STOP) < 0;
        }

        boolean needsRelay() {
            return compareTo(CUT) >= 0;
        }
    }

    /** What a subscription does beyond taking one whole stream. */
    enum Trait {
        FILTERED,
        DEFERRED,
        GROUPED,
        BY_PATTERN,
        /** It takes what a graph has relayed, and is judged by the terms of that graph's source. */
        RELAYED
    }

    /** One subscription: the name or pattern that it asks for, and the streams that its journal speaks of. */
    record Intake(String name, List<String> streams, String terms, Set<Trait> traits) {}

    /** A stream that a subscriber's graph takes on these terms, and relays back to the publisher. */
    record Detour(String stream, String subscriber, String terms) {
        String link() {
            return PUBLISHERS.get(0) + "-" + subscriber;
        }

        Intake intake() {
            return new Intake("relayed." + stream, List.of(stream), terms, Set.of(Trait.RELAYED));
        }
    }

    /** The way between one publisher and one subscriber. */
    record Link(String publisher, String subscriber, boolean publisherDials) {
        String name() {
            return publisher + "-" + subscriber;
        }

        String listener() {
            return publisherDials ? subscriber : publisher;
        }
    }

    /** The target is a node or a link, by name. */
    record Fault(Kind kind, String target) {}

    /** Faults that overlap, how long they last, and the calm after them. */
    record Round(List<Fault> faults, int lastsMillis, int calmMillis) {}

    static List<String> streams(String publisher) {
        return SUBSCRIBERS.stream().map(owner -> publisher + "." + owner).toList();
    }

    static boolean passesFilter(long sequence) {
        return sequence % 3 != 0;
    }

    /** Those that are killed take the first subscriber's streams at most once, and so come late to them. */
    static boolean retains(String stream) {
        return stream.endsWith(SUBSCRIBERS.get(0));
    }

    /** Returns each of a publisher's streams, with the links that it takes. */
    Map<String, List<Link>> audiences(String publisher) {
        Map<String, List<Link>> audiences = new TreeMap<>();
        for (Link link : links()) {
            if (link.publisher.equals(publisher)) {
                Stream.concat(
                                intakes(link).stream().flatMap(intake -> intake.streams.stream()),
                                detours(link).stream().map(Detour::stream))
                        .forEach(stream -> audiences
                                .computeIfAbsent(stream, unused -> new ArrayList<>())
                                .add(link));
            }
        }
        return audiences;
    }

    static List<Detour> detours(Link link) {
        return DETOURS.stream()
                .filter(detour -> detour.link().equals(link.name()))
                .toList();
    }

    /** Returns what a link's subscriber takes from its publisher. The traits go round, so that every plan has them all. */
    List<Intake> intakes(Link link) {
        int publisher = PUBLISHERS.indexOf(link.publisher);
        int subscriber = SUBSCRIBERS.indexOf(link.subscriber);
        List<Set<Trait>> deck = List.of(Set.of(), Set.of(Trait.FILTERED), Set.of(Trait.DEFERRED));
        List<Intake> intakes = new ArrayList<>();
        for (String stream : streams(link.publisher)) {
            Set<Trait> traits = deck.get(Math.floorMod(seed + publisher + subscriber + intakes.size(), deck.size()));
            intakes.add(new Intake(stream, List.of(stream), terms(link, stream), traits));
        }
        String kept = AT_LEAST_ONCE + ", queue=128KiB";
        String work = link.publisher + ".work";
        intakes.add(new Intake(
                work,
                List.of(work),
                kept,
                link.subscriber.equals(DEFERRING_MEMBER)
                        ? Set.of(Trait.GROUPED, Trait.DEFERRED)
                        : Set.of(Trait.GROUPED)));
        if (subscriber == 2) {
            String logs = link.publisher + ".log.";
            intakes.add(new Intake(logs + "*", List.of(logs + "a", logs + "b"), kept, Set.of(Trait.BY_PATTERN)));
        }
        return intakes;
    }

    /** Directions alternate, so that every node both dials and is dialled. */
    List<Link> links() {
        List<Link> links = new ArrayList<>();
        for (String publisher : PUBLISHERS) {
            for (String subscriber : SUBSCRIBERS) {
                long turn = seed + PUBLISHERS.indexOf(publisher) + SUBSCRIBERS.indexOf(subscriber);
                links.add(new Link(publisher, subscriber, turn % 2 == 0));
            }
        }
        return links;
    }

    /** Nobody is given up on during a run, so at-least-once has no excuse. */
    String managerSettings(String node) {
        String common =
                "jmx=false, redial-timeout=10min, connect-timeout=10min, memory.send=24MiB, memory.receive=16MiB"
                        + ", peer-timeout=" + PEER_TIMEOUT_MILLIS + "ms";
        // A graph waits for a publisher that dials in only if that has a name. Shutting down must not outlast a round.
        common += SURVIVORS.contains(node) ? ", name=" + node : ", close-timeout=500ms";
        return SUBSCRIBERS.contains(node)
                ? common + ", " + SCHEDULES.get(Math.floorMod(seed + SUBSCRIBERS.indexOf(node), SCHEDULES.size()))
                : common + ", piggyback-limit=" + (4 << random(node).nextInt(4)) + "KiB";
    }

    /** Only a subscriber that dials can come back after {@code disconnect}, so only such a one asks for it. */
    String terms(Link link, String stream) {
        String queue = ", queue=" + (64 << random(link.name() + stream).nextInt(4)) + "KiB";
        if (stream.endsWith(link.subscriber)) {
            return AT_LEAST_ONCE + queue;
        }
        List<String> policies = link.publisherDials
                ? List.of("block", "drop-oldest", "latest")
                : List.of("block", "drop-oldest", "latest", "disconnect");
        // The policies go round the channels of each direction, so that every plan has them all.
        int place = links().stream()
                .filter(other -> other.publisherDials == link.publisherDials)
                .flatMap(other -> streams(other.publisher).stream()
                        .filter(its -> !its.endsWith(other.subscriber))
                        .map(its -> other.name() + its))
                .toList()
                .indexOf(link.name() + stream);
        return "overflow=" + policies.get(Math.floorMod(seed / 2 + place, policies.size())) + queue;
    }

    /** Deals the faults from shuffled decks, so that even the shortest run has every kind. */
    List<Round> rounds(Duration length, boolean relayed) {
        Random random = random("faults");
        List<Kind> deck = new ArrayList<>();
        List<Round> rounds = new ArrayList<>();
        int dealt = 0;
        for (long left = length.toMillis(); left > 0 || dealt < Kind.values().length; ) {
            List<Fault> faults = new ArrayList<>();
            for (int count = 1 + random.nextInt(3); count > 0; count--) {
                if (deck.isEmpty()) {
                    Collections.addAll(deck, Kind.values());
                    deck.removeIf(kind -> kind.needsRelay() && !relayed);
                    Collections.shuffle(deck, random);
                }
                Fault fault = aim(deck.get(0), random);
                if (faults.stream().noneMatch(other -> other.target.equals(fault.target))) {
                    faults.add(fault);
                    deck.remove(0);
                    dealt++;
                    left -= fault.kind.restarts() ? RESTART_MILLIS : 0;
                }
            }
            var round = new Round(faults, random.nextInt(PEER_TIMEOUT_MILLIS * 3 / 2), 100 + random.nextInt(600));
            rounds.add(round);
            left -= round.lastsMillis + round.calmMillis;
        }
        return rounds;
    }

    private Fault aim(Kind kind, Random random) {
        List<String> targets = switch (kind) {
            case KILL_PUBLISHER, TERMINATE_PUBLISHER -> PUBLISHERS.subList(1, PUBLISHERS.size());
            case KILL_SUBSCRIBER, TERMINATE_SUBSCRIBER -> SUBSCRIBERS.subList(1, SUBSCRIBERS.size());
            case STOP -> NODES;
            default -> links().stream().map(Link::name).toList();
        };
        return new Fault(kind, targets.get(random.nextInt(targets.size())));
    }

    /** A generator of its own for each purpose, the same in every process. */
    Random random(String purpose) {
        return new Random(new SplittableRandom(seed * 1_000_003 + purpose.hashCode()).nextLong());
    }
}
