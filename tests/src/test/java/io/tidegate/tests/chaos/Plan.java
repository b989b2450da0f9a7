package io.tidegate.tests.chaos;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/**
 * All that follows from a seed: who dials, on what terms, and which faults come in which order. Immutable.
 *
 * <p>Each publisher has one stream for each subscriber, which that one takes at least once and the others at most once.
 * So every stream fans out to mixed terms, and no replacement can be mistaken for another. The first publisher and the
 * first subscriber are never killed, so that a leak has the whole run to grow in.
 */
record Plan(long seed) {
    static final List<String> PUBLISHERS = List.of("p0", "p1");
    static final List<String> SUBSCRIBERS = List.of("s0", "s1", "s2");
    static final List<String> SURVIVORS = List.of("p0", "s0");
    static final List<String> NODES = List.of("p0", "p1", "s0", "s1", "s2");
    static final String AT_LEAST_ONCE = "delivery=at-least-once";

    /** Some faults last longer than this, and some do not. */
    private static final int PEER_TIMEOUT_MILLIS = 1000;

    private static final List<String> SCHEDULES = List.of(
            "pull.period=200ms, pull.windows=0ms..90ms", "pull.chunk=64KiB, pull.rate=80MB", "pull.order=oldest");

    enum Kind {
        KILL_PUBLISHER,
        KILL_SUBSCRIBER,
        STOP,
        /** Breaks a link, which works again at once. */
        CUT,
        /** Breaks a link, and keeps it down. */
        OUTAGE,
        /** Holds a link's bytes back, and then lets them through. */
        STALL,
        /** Loses a link's bytes, and then breaks it. */
        SWALLOW;

        boolean needsRelay() {
            return compareTo(CUT) >= 0;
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
        for (long left = length.toMillis(); left > 0 || rounds.size() < Kind.values().length; ) {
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
            case KILL_PUBLISHER -> PUBLISHERS.subList(1, PUBLISHERS.size());
            case KILL_SUBSCRIBER -> SUBSCRIBERS.subList(1, SUBSCRIBERS.size());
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
