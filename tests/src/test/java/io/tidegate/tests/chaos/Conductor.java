package io.tidegate.tests.chaos;

import static io.tidegate.tests.support.Rig.patiently;

import io.tidegate.Contact;
import io.tidegate.tests.chaos.Entry.Kind;
import io.tidegate.tests.chaos.Plan.Fault;
import io.tidegate.tests.chaos.Plan.Link;
import io.tidegate.tests.support.Child;
import io.tidegate.tests.support.Relay;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ConditionTimeoutException;

/** Carries out a plan, and leaves the journals and each process's output in a folder. The test's thread owns it. */
final class Conductor implements AutoCloseable {
    private static final int WARM_UP_MILLIS = 1000;
    private static final int ENDED_BY_SIGTERM = 128 + 15;

    private final Rig rig;
    private final Plan plan;
    private final Path folder;
    private final Path shared;
    private final Journal journal;
    private final Map<String, Child> nodes = new HashMap<>();
    private final Map<String, Child> runs = new LinkedHashMap<>();
    private final Map<String, Child> terminating = new HashMap<>();
    private final Map<String, Relay> relays = new HashMap<>();

    Conductor(Rig rig, Plan plan, Path folder) throws IOException {
        this.rig = rig;
        this.plan = plan;
        this.folder = folder;
        journal = new Journal(folder, "conductor");
        shared = Files.createTempDirectory(Path.of("/dev/shm"), "chaos");
    }

    /** A relay speaks only TCP. Over libfabric and {@code local}, it carries the lifeline. */
    static boolean isRelayed(Route route) {
        return route != Route.SOCKET_UNIX;
    }

    void conduct(Duration length) throws IOException, InterruptedException {
        for (Link link : isRelayed(rig.route) ? plan.links() : List.<Link>of()) {
            relays.put(link.name(), rig.relay());
        }
        Plan.NODES.forEach(this::launch);
        Plan.NODES.forEach(this::start);
        settle();
        flow(WARM_UP_MILLIS);
        settle();
        Map<String, Map<String, Long>> baselines = new HashMap<>();
        Plan.SURVIVORS.forEach(node -> baselines.put(node, baseline(node)));

        flow(0);
        killWithEventInHand();
        for (Plan.Round round : plan.rounds(length, isRelayed(rig.route))) {
            round.faults().forEach(this::inflict);
            Thread.sleep(round.lastsMillis());
            // Links first: a restart points its relays at the new process.
            round.faults().stream().filter(fault -> fault.kind().needsRelay()).forEach(this::mend);
            round.faults().stream().filter(fault -> !fault.kind().needsRelay()).forEach(this::mend);
            Thread.sleep(round.calmMillis());
        }
        settle();
        flow(WARM_UP_MILLIS / 2);
        settle();
        baselines.forEach((node, baseline) -> noteUsage(node, baseline, () -> figures(node, "usage?")));
        finish();
    }

    /** The other faults come at any moment, and so may all miss the events that are on their way. */
    private void killWithEventInHand() {
        var kill = new Fault(Plan.Kind.KILL_SUBSCRIBER, Plan.DEFERRING_MEMBER);
        awaitYes(kill.target(), "sit?");
        inflict(kill);
        mend(kill);
    }

    private void finish() throws IOException {
        Plan.PUBLISHERS.forEach(node -> ask(node, "end"));
        Plan.NODES.forEach(node -> awaitYes(node, "ended?"));
        Plan.NODES.forEach(node -> ask(node, "close"));
        for (String node : Plan.SURVIVORS) {
            noteUsage(node, Map.of(), () -> figures(node, "left?"));
        }
        nodes.values().forEach(Child::closeInput);
        nodes.values().forEach(Child::awaitSuccess);
        journal.note(Kind.USAGE, "shared-files", 0, sharedFiles().size(), "the host");
    }

    private void flow(int millis) throws InterruptedException {
        Plan.PUBLISHERS.forEach(node -> ask(node, "resume"));
        Thread.sleep(millis);
    }

    /** Stops the traffic, and waits until every stream has all its subscribers and owes them nothing. */
    private void settle() {
        Plan.PUBLISHERS.forEach(node -> ask(node, "pause"));
        Plan.NODES.forEach(node -> awaitYes(node, "idle?"));
    }

    private void inflict(Fault fault) {
        Relay relay = relays.get(fault.target());
        switch (fault.kind()) {
            case KILL_PUBLISHER, KILL_SUBSCRIBER -> {
                Child node = nodes.get(fault.target());
                if (!node.isAlive()) {
                    throw node.failure("died by itself");
                }
                node.kill();
                // Its port is now anybody's.
                relaysTo(fault.target()).forEach(Relay::unplug);
                launch(fault.target());
            }
            case TERMINATE_PUBLISHER, TERMINATE_SUBSCRIBER -> {
                relaysTo(fault.target()).forEach(Relay::unplug);
                terminating.put(fault.target(), nodes.get(fault.target()).signal("TERM"));
                launch(fault.target());
            }
            case STOP -> nodes.get(fault.target()).signal("STOP");
            case CUT -> relay.cut();
            case OUTAGE -> relay.suspend();
            case STALL -> relay.stall();
            case SWALLOW -> relay.swallow();
        }
        journal.note(Kind.FAULT, fault.kind().name(), fault.target());
    }

    private void mend(Fault fault) {
        switch (fault.kind()) {
            case KILL_PUBLISHER, KILL_SUBSCRIBER -> start(fault.target());
            case TERMINATE_PUBLISHER, TERMINATE_SUBSCRIBER -> {
                Child former = terminating.remove(fault.target());
                if (former.awaitExit() != ENDED_BY_SIGTERM) {
                    throw former.failure("failed as it shut down");
                }
                start(fault.target());
            }
            case STOP -> nodes.get(fault.target()).signal("CONT");
            case CUT, SWALLOW -> relays.get(fault.target()).cut();
            case OUTAGE, STALL -> relays.get(fault.target()).resume();
        }
    }

    private void launch(String node) {
        String run = node + "#"
                + runs.keySet().stream().filter(it -> it.startsWith(node)).count();
        // The route's settings are made here, so that all nodes have one certificate.
        String settings = rig.route.settings(plan.managerSettings(node)).toString();
        Child child = Child.java(
                        Node.class, Long.toString(plan.seed()), rig.route.name(), folder.toString(), run, settings)
                .jvmOption("-Xmx256m")
                // Faults of ordering and reachability show only in optimised code.
                .jvmOption("-XX:TieredStopAtLevel=4")
                .jvmOption("-XX:ErrorFile=" + folder.resolve(run + ".crash"))
                .env("TIDEGATE_ATTRS", "fabric.shm-dir=" + shared)
                .start();
        nodes.put(node, child);
        runs.put(run, child);
    }

    private void start(String node) {
        for (Link link : plan.links()) {
            if (node.equals(link.publisherDials() ? link.publisher() : link.subscriber())) {
                ask(
                        node,
                        relays.isEmpty()
                                ? "dial-file " + link.name() + " " + folder.resolve(link.listener() + ".contact")
                                : "dial " + link.name() + " "
                                        + relays.get(link.name()).contact());
            }
        }
        Contact contact = Contact.parse(ask(node, "start"));
        relaysTo(node).forEach(relay -> relay.resume(contact));
    }

    private Stream<Relay> relaysTo(String node) {
        return plan.links().stream()
                .filter(link -> link.listener().equals(node) && !relays.isEmpty())
                .map(link -> relays.get(link.name()));
    }

    private String ask(String node, String command) {
        return nodes.get(node).writeLine(command).awaitOut(Node.ANSWER).substring(Node.ANSWER.length());
    }

    private void awaitYes(String node, String question) {
        polling().alias(node + " " + question).until(() -> ask(node, question).equals("true"));
    }

    private Map<String, Long> figures(String node, String question) {
        Map<String, Long> figures = new TreeMap<>();
        for (String pair : ask(node, question).replaceAll("[{}]", "").split(", ", -1)) {
            int sign = pair.indexOf('=');
            figures.put(pair.substring(0, sign), Long.valueOf(pair.substring(sign + 1)));
        }
        return figures;
    }

    /** An idle manager has no blocks in use, whatever it had during the warm-up. */
    private Map<String, Long> baseline(String node) {
        Map<String, Long> baseline = figures(node, "usage?");
        baseline.replaceAll((resource, use) -> resource.endsWith("-memory") ? 0 : use);
        return baseline;
    }

    /** Gives the figures time to come down, and notes the last of them. Where there is no baseline, it is 0. */
    private void noteUsage(String node, Map<String, Long> baseline, Callable<Map<String, Long>> measure) {
        Map<String, Long> last = new TreeMap<>();
        try {
            polling().until(() -> {
                last.putAll(measure.call());
                return last.keySet().stream()
                        .noneMatch(it -> Checker.leaks(it, baseline.getOrDefault(it, 0L), last.get(it)));
            });
        } catch (ConditionTimeoutException stillHeld) {
            // The checker says what is.
        }
        last.forEach((it, use) -> journal.note(Kind.USAGE, it, baseline.getOrDefault(it, 0L), use, node));
    }

    private static ConditionFactory polling() {
        return patiently().pollInSameThread().pollInterval(Duration.ofMillis(50));
    }

    /** The files of {@code local}, and those that libfabric's {@code shm} made for this run's processes. */
    private List<Path> sharedFiles() throws IOException {
        try (Stream<Path> local = Files.list(shared);
                Stream<Path> all = Files.list(shared.getParent())) {
            String namespace = Files.readSymbolicLink(Path.of("/proc/self/ns/pid"))
                    .toString()
                    .replaceAll("\\D", "");
            return Stream.concat(
                            local,
                            all.filter(file -> runs.values().stream()
                                    .anyMatch(run -> file.getFileName()
                                            .toString()
                                            .startsWith("ofi-tidegate-" + namespace + "-" + run.pid() + "-"))))
                    .toList();
        }
    }

    @Override
    public void close() throws IOException {
        runs.values().forEach(Child::close);
        for (Map.Entry<String, Child> run : runs.entrySet()) {
            Files.writeString(
                    folder.resolve(run.getKey() + ".output"), run.getValue().toString());
        }
        journal.close();
        for (Path file : sharedFiles()) {
            Files.deleteIfExists(file);
        }
        Files.delete(shared);
    }
}
