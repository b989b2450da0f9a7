package io.tidegate.internal.client;

import io.tidegate.Contact;
import io.tidegate.Notice;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.settings.Delivery;
import io.tidegate.internal.settings.Keys;
import io.tidegate.internal.wire.StreamNames;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * One random history of a publishing process and its subscribers, on one thread and a simulated clock. It submits,
 * breaks, closes and restarts for a while; then lets everything come to rest, and checks what each program was told
 * against what happened. A seed gives the same history each time.
 */
final class History {
    static final Contact PUBLISHER = Contact.parse("tidegate:1+address=publisher:1");

    private static final List<String> STREAMS = List.of("s.a", "s.b");
    private static final List<Contact> SUBSCRIBERS = IntStream.range(0, 3)
            .mapToObj(i -> Contact.parse("tidegate:1+address=subscriber:" + (i + 1)))
            .toList();
    private static final long MILLISECOND = 1_000_000;
    private static final int MOST_STEPS = 100_000;

    final SplittableRandom random;
    final PlantedFault fault;
    final List<SimulatedManager> managers = new ArrayList<>();
    final List<SimulatedLink> links = new ArrayList<>();
    final List<SimulatedPublication> publications = new ArrayList<>();

    /** The events that each subscriber or group has taken with no flag in all its runs, by its set of finished ones. */
    final Map<Object, Set<Long>> takenBy = new IdentityHashMap<>();

    /** How often in a hundred a handler defers, and throws. */
    final int deferring;

    final int throwing;
    /** Whether it is about many small events and mostly groups, whose members then run ahead and are recalled. */
    final boolean isWorkQueue;

    SimulatedManager publisher;
    boolean partitioned;

    /** Whether nothing has been broken, closed or restarted so far. */
    boolean isUndisturbed = true;

    private final List<String> notes;
    private final List<SimulatedSubscriber.Role> roles = new ArrayList<>();
    private final List<SimulatedSubscriber> subscribers = new ArrayList<>();
    private final AttrList settings;

    /** {@code notes} is filled with what happens, unless it is null. */
    History(long seed, PlantedFault fault, List<String> notes) {
        this.random = new SplittableRandom(seed);
        this.fault = fault;
        this.notes = notes;
        isWorkQueue = chance(8);
        deferring = pick(0, 30, 90);
        throwing = pick(0, 0, 10);
        settings = AttrList.empty()
                .with("retain", pick(0, 0, 3, 30))
                .with("memory.send", pick(8 << 10, 1 << 20))
                .with("redial-timeout", pick("0s", "1s", "10s", "10s"))
                .with("delivery", chance(20) ? "at-least-once" : "at-most-once")
                .merge(AttrList.parse(chance(50) ? "name=producer" : ""));
        Set<Long> groupFinished = new HashSet<>();
        for (int i = 0, count = pick(1, 2, 3); i < count; i++) {
            roles.add(role(i, groupFinished));
        }
        note(() -> "publisher: " + settings);
    }

    static void check(boolean holds, Supplier<String> otherwise) {
        if (!holds) {
            throw new AssertionError(otherwise.get());
        }
    }

    void run() {
        try {
            unfold();
        } finally {
            managers.forEach(SimulatedManager::discard);
        }
    }

    private void unfold() {
        publisher = newPublisher();
        // A member runs ahead only while it is alone.
        roles.stream().limit(isWorkQueue ? 1 : roles.size()).forEach(this::start);
        publish();
        int mishaps = pick(0, 2, 6);
        for (int i = 0, steps = pick(60, 200, 400); i < steps; i++) {
            int choice = random.nextInt(100);
            if (choice < mishaps) {
                mishap();
            } else if (isWorkQueue && i == steps / 2) {
                roles.stream().filter(role -> !isRunning(role)).forEach(this::start);
            } else if (choice < 35) {
                act();
            } else {
                for (int j = pick(1, 3, 10); j > 0; j--) {
                    stepAny();
                }
            }
        }
        finish();
    }

    // What its parts ask.

    @SafeVarargs
    final <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    boolean chance(int percent) {
        return random.nextInt(100) < percent;
    }

    void note(Supplier<String> line) {
        if (notes != null) {
            notes.add(line.get());
        }
    }

    SimulatedManager listenerAt(Contact contact) {
        return managers.stream()
                .filter(manager -> manager.alive && !manager.closing && manager.contact.equals(contact))
                .findAny()
                .orElse(null);
    }

    boolean retainsNothing() {
        return settings.get(Keys.RETAIN) == 0;
    }

    boolean hasLosslessSubscriber() {
        return roles.stream().anyMatch(SimulatedSubscriber.Role::isLossless);
    }

    /** A publishing process has a subscriber's request, which from now on stands. */
    void requested(SimulatedManager at, SimulatedManager by) {
        SimulatedSubscriber subscriber = subscriberOf(by);
        if (subscriber == null) {
            return;
        }
        if (!subscriber.role.listens() && !subscriber.wasAnswered()) {
            // Nothing is promised before subscribing has returned.
            subscriber.askedAt.clear();
            subscriber.reached.clear();
        }
        if (!subscriber.role.listens() && subscriber.askedAt.add(at)) {
            publications.stream()
                    .filter(publication ->
                            publication.manager == at && isCurrent(publication) && subscriber.takes(publication))
                    .forEach(publication -> subscriber.reached.put(publication, (long) publication.keys.size()));
        }
    }

    // The programs.

    private SimulatedSubscriber.Role role(int index, Set<Long> groupFinished) {
        String kind = isWorkQueue && chance(80)
                ? "group"
                : pick(
                        "block",
                        "at-least-once",
                        "at-least-once",
                        "group",
                        "group",
                        "drop-oldest",
                        "latest",
                        "disconnect");
        boolean group = kind.equals("group");
        boolean asks = group || kind.equals("at-least-once");
        boolean lossless = asks || kind.equals("block");
        boolean named = chance(40);
        AttrList own = AttrList.empty()
                .with("queue", isWorkQueue ? pick(2000, 1 << 20) : pick(100, 2000, 1 << 20))
                .with("overflow", lossless ? "block" : kind)
                .with("delivery", asks ? "at-least-once" : "at-most-once")
                .with("subscriber", named ? "role" + index : "")
                .with("retries", pick(0, 3))
                .with("dead-letter", pick("", "letters"))
                .merge(AttrList.parse(pick("", "redial-timeout=0s", "redial-timeout=20s")));
        // Those with no name have different filters, since they would otherwise be free to take one another's places.
        int rejected = group ? -1 : (named || index == 0) && chance(60) ? -1 : index;
        var role = new SimulatedSubscriber.Role(
                index,
                SUBSCRIBERS.get(index),
                chance(35),
                pick("s.a", "s.*"),
                rejected,
                group ? "workers" : "",
                own,
                lossless,
                asks || (lossless && settings.get(Keys.DELIVERY) == Delivery.AT_LEAST_ONCE),
                group ? groupFinished : new HashSet<>());
        note(() -> role + ": " + kind + (role.listens() ? " listens for " : " dials for ") + role.stream() + " rejects "
                + rejected + ", " + own);
        return role;
    }

    private SimulatedManager newPublisher() {
        var manager = new SimulatedManager(this, "P" + managers.size(), PUBLISHER, settings);
        manager.notices = (kind, peer, stream) -> {
            SimulatedSubscriber subscriber = subscriberOf(peer);
            // Two of one name may be open, and the notice does not say which it is about.
            List<SimulatedPublication> about = publications.stream()
                    .filter(publication -> publication.manager == manager && publication.name.equals(stream))
                    .toList();
            if (kind == Notice.Kind.GAVE_UP) {
                roles.stream()
                        .filter(role -> role.finished() == subscriber.role.finished())
                        .forEach(role -> about.forEach(publication ->
                                publication.owedUntil.putIfAbsent(role, (long) publication.keys.size())));
            } else if (kind == Notice.Kind.SUBSCRIBER_JOINED && about.size() == 1) {
                long after = about.get(0).keys.size();
                subscriber.reached.putIfAbsent(about.get(0), after);
                if (subscriber.role.isLossless() && subscriber.isRunning()) {
                    about.get(0).owed.putIfAbsent(subscriber.role, after);
                }
            }
        };
        return manager;
    }

    private void start(SimulatedSubscriber.Role role) {
        var manager = new SimulatedManager(this, "S" + managers.size(), role.contact(), AttrList.empty());
        note(() -> manager + " starts as " + role);
        subscribers.add(new SimulatedSubscriber(this, role, manager));
    }

    private void publish() {
        String name = STREAMS.get(random.nextInt(STREAMS.size()));
        if (publications.stream()
                .anyMatch(other -> other.manager == publisher && other.name.equals(name) && !other.released)) {
            return;
        }
        var publication = new SimulatedPublication(this, publisher, name, settings);
        note(() -> publication + " is published");
        subscribers.stream()
                .filter(subscriber -> subscriber.askedAt.contains(publisher) && subscriber.takes(publication))
                .filter(subscriber -> StreamNames.isPattern(subscriber.role.stream())
                        || subscriber.reached.keySet().stream().noneMatch(earlier -> earlier.ended))
                .forEach(subscriber -> subscriber.reached.put(publication, 0L));
        publisher.published.publish(publication.stream);
        roles.stream()
                .filter(role -> role.listens() && StreamNames.matches(role.stream(), name))
                .forEach(role -> publication.stream.connect(role.contact()));
    }

    private void act() {
        SimulatedPublication publication =
                publications.get(publications.size() - 1 - random.nextInt(Math.min(2, publications.size())));
        int choice = random.nextInt(100);
        if (choice < 5) {
            publish();
        } else if (choice < 15) {
            subscribers.get(random.nextInt(subscribers.size())).finishReceipt(false);
        } else if (choice < 17 && isWorkQueue) {
            subscribers.get(random.nextInt(subscribers.size())).pause();
        } else if (choice < 22) {
            advance(pick(5, 5, 150, 1500) * MILLISECOND);
        } else if (!publication.manager.alive || publication.released) {
            return;
        } else if (choice < 32) {
            publication.askIfHandled();
        } else if (!publication.takesEvents()) {
            publication.finish(false);
            publication.release(chance(5));
        } else if (choice < 34) {
            publication.finish(chance(85));
        } else if (choice < 37) {
            publication.reportGap();
        } else {
            for (int i = isWorkQueue ? pick(1, 5, 30) : pick(1, 1, 5); i > 0; i--) {
                publication.submit();
            }
        }
    }

    private void mishap() {
        isUndisturbed = false;
        SimulatedSubscriber subscriber = subscribers.get(random.nextInt(subscribers.size()));
        int choice = random.nextInt(100);
        if (choice < 35 && !links.isEmpty()) {
            SimulatedLink link = links.get(links.size() - 1 - random.nextInt(Math.min(6, links.size())));
            partitioned = chance(40);
            note(() ->
                    "cut between " + link.manager + " and " + link.far.manager + (partitioned ? ", for a while" : ""));
            link.cut();
        } else if (choice < 50) {
            partitioned = false;
        } else if (choice < 55) {
            advance(15_000 * MILLISECOND);
        } else if (choice < 60) {
            note(() -> publisher + " is killed");
            publisher.kill();
            publisher = newPublisher();
            publish();
        } else if (subscriber.isRunning()) {
            stop(subscriber, pick("is killed", "closes", "closes", "unsubscribes"));
        }
        roles.stream().filter(role -> !isRunning(role) && chance(50)).forEach(this::start);
    }

    private void stop(SimulatedSubscriber subscriber, String how) {
        SimulatedSubscriber.Role role = subscriber.role;
        note(() -> subscriber.manager + " " + how);
        if (how.equals("is killed")) {
            subscriber.manager.kill();
        } else {
            subscriber.close(how.equals("closes"));
        }
        // One that leaves on purpose is owed nothing, even if a successor joins later.
        if (how.equals("unsubscribes") || (how.equals("closes") && !role.isAtLeastOnce())) {
            publications.forEach(
                    publication -> publication.owed.keySet().removeIf(other -> other.finished() == role.finished()));
        }
    }

    // The end.

    private void finish() {
        note(() -> "calm");
        partitioned = false;
        roles.stream().filter(role -> !isRunning(role)).forEach(this::start);
        for (SimulatedPublication publication : publications) {
            if (publication.takesEvents()) {
                runUntil(publication::submit, () -> publication + " waits for ever for room");
                publication.finish(true);
            }
        }
        for (SimulatedPublication publication : publications) {
            if (publication.manager.alive && !publication.released) {
                publication.finish(false);
                isAtRest();
                publication.askIfHandled();
                runUntil(
                        () -> isAtRest() && publication.release(false), () -> publication + " waits for ever to close");
            }
        }
        runUntil(() -> isAtRest() && nanosUntilWork() == Long.MAX_VALUE, () -> "it never comes to rest");
        subscribers.stream().filter(SimulatedSubscriber::isRunning).forEach(SimulatedSubscriber::checkAtEnd);
        for (SimulatedManager manager : managers) {
            long kept = manager.memory.pool().reserved() + manager.incoming.reserved();
            check(!manager.alive || kept == 0, () -> manager + " has not freed " + kept + " bytes");
        }
    }

    /** Lets things happen, and time pass when nothing else can, until a condition holds. */
    private void runUntil(BooleanSupplier condition, Supplier<String> otherwise) {
        for (int steps = 0; !condition.getAsBoolean(); steps++) {
            check(steps < MOST_STEPS, otherwise);
            isAtRest();
            if (condition.getAsBoolean()) {
                return;
            }
            check(nanosUntilWork() != Long.MAX_VALUE, otherwise);
            advance(nanosUntilWork());
        }
    }

    /** Does all that needs no time to pass, and returns true. */
    private boolean isAtRest() {
        int rounds = 0;
        for (boolean busy = true; busy; rounds++) {
            check(rounds < MOST_STEPS, () -> "it never comes to rest");
            busy = false;
            for (int i = 0; i < managers.size(); i++) {
                busy |= managers.get(i).step();
            }
            for (int i = 0; i < links.size(); i++) {
                busy |= links.get(i).step();
            }
            for (SimulatedSubscriber subscriber : subscribers) {
                busy |= subscriber.step(true) || subscriber.finishReceipt(true);
            }
        }
        return true;
    }

    private void stepAny() {
        int choice = random.nextInt(10);
        if (choice < 3) {
            managers.get(random.nextInt(managers.size())).step();
            publisher.step();
        } else if (choice < 8 && !links.isEmpty()) {
            links.get(links.size() - 1 - random.nextInt(Math.min(8, links.size())))
                    .step();
        } else {
            SimulatedSubscriber subscriber = subscribers.get(random.nextInt(subscribers.size()));
            for (int i = isWorkQueue ? pick(1, 8) : 1; i > 0; i--) {
                subscriber.step(false);
            }
        }
    }

    private void advance(long nanos) {
        note(() -> nanos / MILLISECOND + " ms pass");
        managers.forEach(manager -> manager.loop.advance(nanos));
    }

    private long nanosUntilWork() {
        return managers.stream()
                .mapToLong(SimulatedManager::nanosUntilWork)
                .min()
                .orElseThrow();
    }

    private boolean isRunning(SimulatedSubscriber.Role role) {
        return subscribers.stream().anyMatch(subscriber -> subscriber.role == role && subscriber.isRunning());
    }

    private static boolean isCurrent(SimulatedPublication publication) {
        return !publication.released;
    }

    private SimulatedSubscriber subscriberOf(SimulatedManager manager) {
        return subscribers.stream()
                .filter(subscriber -> subscriber.manager == manager)
                .findAny()
                .orElse(null);
    }
}
