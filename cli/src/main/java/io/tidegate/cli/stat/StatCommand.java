package io.tidegate.cli.stat;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Notice;
import io.tidegate.PeerLostException;
import io.tidegate.Statistics;
import io.tidegate.attr.AttrList;
import io.tidegate.cli.base.Contacts;
import io.tidegate.cli.base.Exit;
import io.tidegate.cli.base.ManagerOptions;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.Output;
import io.tidegate.cli.base.Session;
import io.tidegate.spi.Transport;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tidegate stat}. It belongs to the main thread. */
@Command(
        name = "stat",
        customSynopsis = "tidegate stat CONTACT... [--watch] [OPTION]...",
        description = {
            "Show a live process's streams, backlog, drops and pulls, and which subscriber lags.",
            "With a folder, several contacts or --peers, it also shows the processes that dial them, and names the bottleneck."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  tidegate stat run/sim.contact",
            "  tidegate stat run/ --watch",
            "  tidegate stat run/sim.contact --watch --json >> figures.jsonl"
        })
public final class StatCommand implements Callable<Integer> {
    private static final long WATCH_MILLIS = 1000;

    /** Long enough for a subscriber that is taking events to have acknowledged one. */
    private static final long SECOND_LOOK_MILLIS = 300;

    private static final String CLEAR_SCREEN = "\033[H\033[J";

    @Parameters(
            paramLabel = "CONTACT",
            arity = "1..*",
            description =
                    "A process: HOST:PORT, unix:PATH, a contact line or a contact file; or a folder of such files.")
    List<String> given = new ArrayList<>();

    @Option(names = "--peers", description = "Show a single contact's peers too.")
    boolean peers;

    @Option(names = "--watch", description = "Look again every second, with rates, until the process has gone.")
    boolean watch;

    @Option(names = "--json", description = "Print one JSON object for each look at each process.")
    boolean json;

    @Mixin
    ManagerOptions options = new ManagerOptions();

    private final Output out = Output.standard();
    private final BlockingQueue<Notice> partings = new LinkedBlockingQueue<>();

    @Override
    public Integer call() throws InterruptedException {
        List<Contact> contacts = given.stream().map(Contacts::parse).toList();
        Contact contact = contacts.get(0);
        boolean several = peers || contacts.size() > 1 || contact.isFolder();
        try (Session session = Session.open(settings(options.settings(), several))) {
            ConnectionManager manager = session.manager();
            if (several) {
                return survey(manager, contacts);
            }
            manager.onNotice(notice -> {
                if (notice.kind() == Notice.Kind.PEER_LEFT || notice.kind() == Notice.Kind.PEER_LOST) {
                    partings.add(notice);
                }
            });
            Statistics first = Messages.ifSlow("waiting for " + given.get(0), () -> manager.statistics(contact));
            return watch ? watch(manager, contact, first) : once(manager, contact, first);
        }
    }

    /** Rates and the bottleneck need two looks. Watching goes on until no process is left. */
    private int survey(ConnectionManager manager, List<Contact> contacts) throws InterruptedException {
        Survey now = Survey.take(manager, contacts);
        for (boolean first = true; !now.processes.isEmpty() && (first || watch); first = false) {
            Survey before = now;
            if (!json || !first) {
                Thread.sleep(first ? SECOND_LOOK_MILLIS : WATCH_MILLIS);
                now = Survey.take(manager, contacts);
            }
            Map<String, Look> looks = new LinkedHashMap<>();
            now.processes.forEach((id, figures) -> looks.put(id, new Look(figures, before.processes.get(id))));
            String prefix = redraws() ? CLEAR_SCREEN : first || json ? "" : "\n";
            for (Look look : looks.values()) {
                show(look, prefix, true);
                prefix = json ? "" : "\n";
            }
            if (!json && !looks.isEmpty()) {
                out.print(List.of("", new Bottleneck(looks).describe()));
                out.flush();
            }
            now.failures.forEach(Messages::say);
            if (!watch || looks.isEmpty()) {
                return watch || now.failures.isEmpty() ? Exit.DONE : Exit.FAILED;
            }
        }
        now.failures.forEach(Messages::say);
        return Exit.FAILED;
    }

    private boolean redraws() {
        return watch && !json && Output.isTerminal() && !"dumb".equals(System.getenv("TERM"));
    }

    /** One look cannot tell a short queue that moves from one that is stuck. */
    private int once(ConnectionManager manager, Contact contact, Statistics first) throws InterruptedException {
        boolean queued = first.publications().stream()
                .flatMap(publication -> publication.subscribers().stream())
                .anyMatch(subscriber -> subscriber.queued() > 0);
        Statistics second = queued && !json ? lookAgain(manager, contact, SECOND_LOOK_MILLIS) : null;
        show(second == null ? new Look(first, null) : new Look(second, first), "");
        return Exit.DONE;
    }

    private int watch(ConnectionManager manager, Contact contact, Statistics first) throws InterruptedException {
        boolean redraw = redraws();
        show(new Look(first, null), redraw ? CLEAR_SCREEN : "");
        for (Statistics before = first; ; ) {
            Statistics now = lookAgain(manager, contact, WATCH_MILLIS);
            if (now == null) {
                Notice parting = partings.take();
                Messages.say(parting.toString());
                return parting.kind() == Notice.Kind.PEER_LEFT ? Exit.DONE : Exit.FAILED;
            }
            show(new Look(now, before), redraw ? CLEAR_SCREEN : json ? "" : "\n");
            before = now;
        }
    }

    /** Returns null if the process has gone, in place of dialling it again. */
    private static @Nullable Statistics lookAgain(ConnectionManager manager, Contact contact, long afterMillis)
            throws InterruptedException {
        Thread.sleep(afterMillis);
        try {
            return manager.connections().isEmpty() ? null : manager.statistics(contact);
        } catch (PeerLostException gone) {
            return null;
        }
    }

    private void show(Look look, String prefix) {
        show(look, prefix, watch);
    }

    private void show(Look look, String prefix, boolean rates) {
        // The JSON needs no escaping, as the library has made a peer's text printable.
        byte[] bytes = (json ? look.now().toJson() + "\n" : prefix).getBytes(UTF_8);
        out.write(bytes, 0, bytes.length);
        out.print(json ? List.of() : new Report(look, rates).lines());
    }

    /**
     * A socket costs the process no shared memory and no fabric endpoint. It is only put first, among all that are
     * installed, since the process may require another. Among several processes, a dead one is not waited for long.
     */
    private static AttrList settings(AttrList given, boolean several) {
        AttrList chosen = AttrList.parse(Objects.requireNonNullElse(System.getenv("TIDEGATE_ATTRS"), ""))
                .merge(given);
        AttrList settings = chosen.has("jmx") ? given : given.with("jmx", false);
        settings = several && !chosen.has("connect-timeout") ? settings.with("connect-timeout", "3s") : settings;
        if (chosen.names().stream().anyMatch(name -> name.equals("transport") || name.endsWith(".provider"))) {
            return settings;
        }
        return settings.with(
                "transport",
                ServiceLoader.load(Transport.class).stream()
                        .map(installed -> installed.get().name())
                        .sorted(Comparator.comparing(name -> !name.equals("socket")))
                        .toList());
    }
}
