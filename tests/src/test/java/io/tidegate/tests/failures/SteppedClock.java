package io.tidegate.tests.failures;

import static io.tidegate.tests.support.Rig.MOMENT;
import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.Connection;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Child;
import io.tidegate.tests.support.Route;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A process whose wall clock, which libfaketime reads from a file, jumps by days while it has timeouts running. */
final class SteppedClock {
    private static final Duration TIMEOUT = Duration.ofSeconds(1);

    private SteppedClock() {}

    static Optional<Path> library() throws IOException {
        try (Stream<Path> folders = Files.list(Path.of("/usr/lib"))) {
            return Stream.concat(Stream.of(Path.of("/usr/lib"), Path.of("/usr/lib64")), folders)
                    .map(folder -> folder.resolve("faketime/libfaketimeMT.so.1"))
                    .filter(Files::exists)
                    .findFirst();
        }
    }

    static Child start(Path library, Path clock, Route route, Contact server) throws IOException {
        set(clock, 0);
        return Child.java(
                        SteppedClock.class,
                        route.settings("peer-timeout=4s").toString(),
                        server.toString(),
                        clock.toString())
                .env("LD_PRELOAD", library.toString())
                .env("FAKETIME_TIMESTAMP_FILE", clock.toString())
                .env("FAKETIME_NO_CACHE", "1")
                .env("FAKETIME_DONT_FAKE_MONOTONIC", "1")
                .env("FAKETIME_FORCE_MONOTONIC_FIX", "0")
                .start();
    }

    private static void set(Path clock, int days) throws IOException {
        Path draft = Files.writeString(clock.resolveSibling("draft"), "%+dd\n".formatted(days));
        Files.move(draft, clock, StandardCopyOption.ATOMIC_MOVE);
    }

    public static void main(String[] arguments) throws IOException {
        Contact server = Contact.parse(arguments[1]);
        try (var manager = ConnectionManager.open(AttrList.parse(arguments[0]))) {
            var silence =
                    manager.subscribe("silence", Victim.Note.class).from(server).open();
            var lonely = manager.publish("lonely", Victim.Note.class);
            var echo = manager.requester(server, "echo", Victim.Note.class, Victim.Note.class);
            var absent = manager.requester(server, "absent", Victim.Note.class, Victim.Note.class);
            assertThat(echo.request(new Victim.Note(0), PATIENCE)).succeedsWithin(PATIENCE);
            Connection connection = manager.connect(server);

            for (int days : new int[] {2, -2}) {
                long start = System.nanoTime();
                Instant before = Instant.now();
                var timer = new CompletableFuture<Void>();
                manager.after(TIMEOUT, () -> timer.completeExceptionally(new DeadlineException("the timer ran")));
                var waits = new Waiters()
                        .start("after", timer::join)
                        .start("next", () -> silence.next(TIMEOUT))
                        .start("awaitEnd", () -> silence.awaitEnd(TIMEOUT))
                        .start("awaitSubscribers", () -> lonely.awaitSubscribers(1, TIMEOUT))
                        .start("request", absent.request(new Victim.Note(0), TIMEOUT)::join);
                patiently().during(MOMENT).until(() -> true);

                set(Path.of(arguments[2]), days);

                assertThat(Duration.between(before, Instant.now()).abs()).isGreaterThan(Duration.ofDays(1));
                waits.assertThrew(DeadlineException.class, "");
                waits.assertEnded(start, TIMEOUT, PATIENCE);
                assertThat(echo.request(new Victim.Note(days), PATIENCE)).succeedsWithin(PATIENCE);
                assertThat(connection.isOpen()).isTrue();
            }
            System.out.println("steady on " + connection.transport());
        }
    }
}
