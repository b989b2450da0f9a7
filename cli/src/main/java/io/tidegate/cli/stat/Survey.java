package io.tidegate.cli.stat;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.PeerLostException;
import io.tidegate.Statistics;
import io.tidegate.TidegateException;
import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.Messages;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One look at each of several processes, and at their peers that only dial. It belongs to the main thread. */
final class Survey {
    private static final int ASKED_AT_ONCE = 32;

    /** By identity, in the order of finding. */
    final Map<String, Statistics> processes = new LinkedHashMap<>();
    /** Why each of the others was not reached. */
    final List<String> failures = new ArrayList<>();

    private record Route(Contact via, String id, String name) {}

    private record Reply(Route route, @Nullable Statistics figures, String failure) {}

    private Survey() {}

    static Survey take(ConnectionManager manager, List<Contact> given) {
        var survey = new Survey();
        List<Route> direct = given.stream()
                .flatMap(survey::expand)
                .map(contact -> new Route(contact, "", ""))
                .toList();
        Map<String, Route> further = new LinkedHashMap<>();
        for (Reply reply : survey.ask(manager, direct)) {
            if (reply.figures != null) {
                reply.figures
                        .connections()
                        .forEach(peer ->
                                further.putIfAbsent(peer.id(), new Route(reply.route.via, peer.id(), peer.name())));
            }
        }
        further.keySet().removeAll(survey.processes.keySet());
        survey.ask(manager, List.copyOf(further.values()));
        return survey;
    }

    private Stream<Contact> expand(Contact contact) {
        if (!contact.isFolder()) {
            return Stream.of(contact);
        }
        List<Contact> found = new ArrayList<>();
        try (DirectoryStream<Path> files =
                Files.newDirectoryStream(contact.file().orElseThrow(), "[!.]*.contact")) {
            files.forEach(file -> found.add(Contact.of(file)));
        } catch (IOException e) {
            throw new InputException("cannot read " + contact + ": " + Messages.reason(e));
        }
        if (found.isEmpty()) {
            failures.add(contact + " has no file named *.contact");
        }
        return found.stream().sorted(Comparator.comparing(Contact::toString));
    }

    /** They are asked side by side, so that the figures are of one moment, and dead ones cost one timeout. */
    private List<Reply> ask(ConnectionManager manager, List<Route> routes) {
        ExecutorService threads = Executors.newFixedThreadPool(ASKED_AT_ONCE);
        List<CompletableFuture<Reply>> asked = routes.stream()
                .map(route -> CompletableFuture.supplyAsync(() -> ask(manager, route), threads))
                .toList();
        threads.shutdown();
        List<Reply> replies = asked.stream().map(CompletableFuture::join).toList();
        for (Reply reply : replies) {
            if (reply.figures != null) {
                processes.putIfAbsent(reply.figures.id(), reply.figures);
            } else if (!reply.failure.isEmpty()) {
                failures.add(reply.failure);
            }
        }
        return replies;
    }

    private static Reply ask(ConnectionManager manager, Route route) {
        try {
            return new Reply(
                    route,
                    route.id.isEmpty() ? manager.statistics(route.via) : manager.statistics(route.via, route.id),
                    "");
        } catch (TidegateException e) {
            // A peer that has left since it was listed is no failure.
            boolean left = !route.id.isEmpty() && e instanceof PeerLostException;
            return new Reply(
                    route,
                    null,
                    left ? "" : route.id.isEmpty() ? String.valueOf(e.getMessage()) : route.name + " does not answer");
        }
    }
}
