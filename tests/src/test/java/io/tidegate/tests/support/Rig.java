package io.tidegate.tests.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.Connection;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Publication;
import io.tidegate.attr.AttrList;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.function.Executable;

/**
 * Makes one test's managers, here or in other JVMs, and closes them afterwards. A close that reports lost events fails
 * the test. Tests take it as a parameter, and their thread owns it.
 */
public final class Rig implements BeforeEachCallback, AfterEachCallback, ParameterResolver, AutoCloseable {
    /** The deadline of a wait that should succeed: long, because only a failing test ever spends it. */
    public static final Duration PATIENCE = Duration.ofSeconds(45).multipliedBy(Child.SLOWNESS);
    /** How long to watch for something that must not happen. */
    public static final Duration MOMENT = Duration.ofMillis(150);

    public final Route route;
    private final List<ConnectionManager> managers = new ArrayList<>();
    private final List<Remote> remotes = new ArrayList<>();
    private final List<Relay> relays = new ArrayList<>();
    private Path folder;
    private int sockets;

    public Rig(Route route) {
        this.route = route;
    }

    public static ConditionFactory patiently() {
        return Awaitility.await().atMost(PATIENCE).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(5));
    }

    /** A path in this test's own folder. */
    public Path file(String name) {
        return folder.resolve(name);
    }

    /** A manager that requires the route. */
    public ConnectionManager manager(String settings) {
        return manager(route.settings(settings));
    }

    /** A manager with exactly these settings. */
    public ConnectionManager manager(AttrList settings) {
        ConnectionManager manager = ConnectionManager.open(settings);
        managers.add(manager);
        return manager;
    }

    /** A manager in another JVM that requires the route. */
    public Remote remote(String settings) {
        return remote(route.settings(settings));
    }

    /** A manager with exactly these settings, in a JVM of its own if a command such as {@code prlimit} is to run that. */
    public Remote remote(AttrList settings, String... under) {
        var remote = new Remote(settings, under);
        remotes.add(remote);
        return remote;
    }

    /** A relay to a manager that listens on TCP. */
    public Relay relay(Contact target) {
        Relay relay = relay();
        relay.resume(target);
        return relay;
    }

    /** A relay that has no target yet. */
    public Relay relay() {
        var relay = new Relay();
        relays.add(relay);
        return relay;
    }

    public AttrList address(Route on) {
        return on.address(file(++sockets + ".socket"));
    }

    public Contact listen(ConnectionManager manager) {
        return manager.listen(address(route));
    }

    public Pair pair() {
        return pair("", "");
    }

    public Pair pair(String senderSettings, String receiverSettings) {
        ConnectionManager receiver = manager(receiverSettings);
        return new Pair(route, manager(senderSettings), receiver, listen(receiver));
    }

    /** Asserts that the manager has exactly one connection, on the route. */
    public Connection onlyConnection(ConnectionManager manager) {
        List<Connection> connections = manager.connections();
        assertThat(connections).hasSize(1);
        return route.assertRan(connections.get(0));
    }

    /** Two managers in this JVM, of which the receiver listens. */
    public record Pair(Route route, ConnectionManager sender, ConnectionManager receiver, Contact contact) {
        /** Publishes to the receiver, which must have subscribed, and asserts which transport runs. */
        public <T> Publication<T> publish(String stream, Class<T> type) {
            Publication<T> publication = sender.publish(stream, type);
            route.assertRan(publication.connect(contact));
            return publication;
        }

        /** Submits parcels, and returns the last sequence number. */
        public long submit(Publication<Parcel> publication, List<Shape> shapes) {
            long last = 0;
            for (Shape shape : shapes) {
                last = Parcel.submit(sender, publication, shape);
            }
            return last;
        }
    }

    /** Makes it ready, for a test that JUnit's extensions do not reach. That test closes it. */
    public Rig open() throws IOException {
        folder = Files.createTempDirectory("tidegate");
        return this;
    }

    @Override
    public void beforeEach(ExtensionContext context) throws IOException {
        open();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        if (context.getExecutionException().isPresent()) {
            remotes.forEach(remote -> remote.process().close());
        }
        close();
    }

    @Override
    public void close() {
        Collections.reverse(managers);
        List<Executable> steps = new ArrayList<>();
        remotes.forEach(remote -> steps.add(remote::release));
        managers.forEach(manager -> steps.add(manager::close));
        relays.forEach(relay -> steps.add(relay::close));
        steps.add(this::deleteFolder);
        Assertions.assertAll("closing", steps);
    }

    private void deleteFolder() throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Rig.class;
    }

    @Override
    public Rig resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return this;
    }
}
