package io.tidegate.tests.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.Notice;
import io.tidegate.PeerLostException;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.chaos.Entry.Kind;
import io.tidegate.tests.support.Route;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/**
 * A publishing or subscribing process. Its main thread answers each command on standard input with one line, and exits
 * when that input ends. On SIGTERM a shutdown hook closes its manager, whatever the other threads are doing.
 */
public final class Node {
    static final String ANSWER = "answer ";

    private final Plan plan;
    private final Route route;
    private final Path folder;
    private final String name;
    private final Journal journal;
    private volatile ConnectionManager manager;
    private volatile boolean terminating;
    private final Map<String, Contact> contacts = new HashMap<>();
    private final List<Role> roles = new CopyOnWriteArrayList<>();
    private final List<Thread> threads = new ArrayList<>();

    /** One end of one stream. It runs until the stream has ended. */
    interface Role extends Runnable {
        default void pause(boolean pause) {}

        default boolean isIdle() {
            return true;
        }

        /** Finishes no more receipts, and returns whether one is open whose event must be sent again. */
        default boolean sitsOnEvent() {
            return false;
        }

        default void end() {}

        default void subscriberLeft(String stream) {}

        void close();
    }

    private Node(Plan plan, Route route, Path folder, String run, AttrList settings) throws IOException {
        this.plan = plan;
        this.route = route;
        this.folder = folder;
        name = run.substring(0, run.indexOf('#'));
        journal = new Journal(folder, run);
        manager = ConnectionManager.open(settings);
        manager.onNotice(this::note);
    }

    /** Takes the seed, the route, the folder and the run's name. */
    public static void main(String[] words) throws Exception {
        var node = new Node(
                new Plan(Long.parseLong(words[0])),
                Route.valueOf(words[1]),
                Path.of(words[2]),
                words[3],
                AttrList.parse(words[4]));
        Runtime.getRuntime().addShutdownHook(new Thread(node::shutDown, "shutdown"));
        Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> {
            if (node.terminating && thrown instanceof TidegateException) {
                return; // the manager was closed under this thread
            }
            node.journal.note(Kind.FAILURE, thread.getName(), "uncaught", thrown);
            thrown.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line; (line = input.readLine()) != null; ) {
            System.out.println(ANSWER + node.obey(line.split(" ")));
        }
        System.exit(0);
    }

    private Object obey(String[] words) throws Exception {
        switch (words[0]) {
            case "dial" -> contacts.put(words[1], Contact.parse(words[2]));
            case "dial-file" -> contacts.put(words[1], Contact.of(Path.of(words[2])));
            case "start" -> {
                return start();
            }
            case "pause" -> roles.forEach(role -> role.pause(true));
            case "resume" -> roles.forEach(role -> role.pause(false));
            case "idle?" -> {
                manager.connections().forEach(route::assertRan);
                return roles.stream().allMatch(Role::isIdle);
            }
            case "sit?" -> {
                return roles.stream().anyMatch(Role::sitsOnEvent);
            }
            case "usage?" -> {
                return Usage.idle(manager);
            }
            case "end" -> roles.forEach(Role::end);
            case "ended?" -> {
                return threads.stream().noneMatch(Thread::isAlive);
            }
            case "close" -> {
                roles.forEach(Role::close);
                manager.close();
                // What they hold off the heap is freed once nothing reaches them.
                roles.clear();
                threads.clear();
                manager = null;
            }
            case "left?" -> {
                return Usage.closed();
            }
            default -> throw new IllegalArgumentException("no such command: " + words[0]);
        }
        return "done";
    }

    private void shutDown() {
        ConnectionManager open = manager;
        if (open != null) {
            terminating = true;
            boolean undelivered = false;
            try {
                open.close();
            } catch (DeadlineException | PeerLostException reported) {
                undelivered = true; // other faults may keep its subscribers away
            }
            journal.note(Kind.SHUT_DOWN, "TERM", undelivered);
        }
    }

    private Contact start() {
        plan.audiences(name).forEach((stream, links) -> {
            List<Contact> dialled = links.stream()
                    .flatMap(link -> Stream.ofNullable(contacts.get(link.name())))
                    .toList();
            roles.add(new Producer(manager, journal, plan, stream, links.size(), dialled));
        });
        for (Plan.Link link : plan.links()) {
            Contact dialled = contacts.get(link.name());
            if (link.subscriber().equals(name)) {
                plan.intakes(link).forEach(intake -> roles.add(new Consumer(manager, journal, plan, intake, dialled)));
                Plan.detours(link).forEach(detour -> roles.add(new Forwarder(manager, detour, dialled)));
            } else if (link.publisher().equals(name)) {
                Plan.detours(link)
                        .forEach(detour -> roles.add(new Consumer(manager, journal, plan, detour.intake(), dialled)));
            }
        }
        AttrList address = route.address(folder.resolve(journal.run.replace('#', '-') + ".socket"));
        Contact contact = manager.listen(
                address.with("contact-file", folder.resolve(name + ".contact").toString()));
        roles.forEach(role -> threads.add(new Thread(role, "role")));
        threads.forEach(Thread::start);
        return contact;
    }

    private void note(Notice notice) {
        if (notice.kind() == Notice.Kind.PUBLISHER_LOST) {
            journal.note(Kind.PUBLISHER_LOST, notice.stream().orElseThrow());
        } else if (notice.kind() == Notice.Kind.SUBSCRIBER_LEFT) {
            roles.forEach(role -> role.subscriberLeft(notice.stream().orElseThrow()));
        } else if (notice.kind() == Notice.Kind.PEER_LOST) {
            journal.note(Kind.PEER_LOST, notice.peer().name(), notice);
        }
    }
}
