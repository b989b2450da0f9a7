package io.tidegate.internal.rpc;

import io.tidegate.ClosedException;
import io.tidegate.Connection;
import io.tidegate.ConnectionManager;
import io.tidegate.DeadlineException;
import io.tidegate.EventInfo;
import io.tidegate.HandlerException;
import io.tidegate.Notice;
import io.tidegate.Peer;
import io.tidegate.Responder;
import io.tidegate.Subscription;
import io.tidegate.Task;
import io.tidegate.TidegateException;
import io.tidegate.internal.rpc.RpcProtocol.ControlEvent;
import io.tidegate.internal.rpc.RpcProtocol.RpcStreamNames;
import io.tidegate.internal.task.FailureLog;
import io.tidegate.internal.task.Helpers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A service, with a dispatcher for each requester whose control stream is open. Thread-safe. */
final class RpcService<Q, R> implements Task {
    private static final Logger LOG = LoggerFactory.getLogger(Responder.class);

    /** How often idle requesters are told the time, so that the allowance for drift stays small. */
    private static final Duration CLOCK_PERIOD = Duration.ofSeconds(5);

    record Definition<Q, R>(
            String name,
            Class<Q> requestType,
            Class<R> replyType,
            int concurrency,
            Responder<? super Q, ? extends R> responder,
            Duration closeTimeout) {}

    final ConnectionManager manager;
    final Definition<Q, R> definition;

    private final Services services;
    private final FailureLog failures = new FailureLog(LOG);
    private final Map<String, RequestDispatcher<Q, R>> dispatchers = new ConcurrentHashMap<>();
    private final List<Task> tasks = new CopyOnWriteArrayList<>();
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile @Nullable Subscription<ControlEvent> controls;

    RpcService(Services services, Definition<Q, R> definition) {
        this.services = services;
        this.manager = services.manager;
        this.definition = definition;
    }

    void open() {
        tasks.add(manager.onNotice(this::noticed));
        tasks.add(
                services.timers.every(CLOCK_PERIOD, () -> dispatchers.values().forEach(RequestDispatcher::tellClock)));
        String pattern = new RpcStreamNames(definition.name(), "*").control();
        controls = manager.subscribe(pattern, ControlEvent.class, RpcProtocol.SUBSCRIBING)
                .onEvent(this::handle);
    }

    void threw(Peer requester, Throwable thrown) {
        String text = "service " + definition.name() + " threw " + thrown + " on a request from " + requester.name();
        failures.warn(new HandlerException(text, thrown));
    }

    @Override
    public void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        dispatchers.values().forEach(RequestDispatcher::stop);
        tasks.forEach(Task::close);
        StreamClosing.finish(controls);
        services.forget(this);
        dispatchers.values().forEach(RequestDispatcher::stop);
        for (RequestDispatcher<Q, R> dispatcher : dispatchers.values()) {
            if (dispatcher.isResponder(Thread.currentThread())) {
                Helpers.run(dispatcher::close); // its reply is still to be sent
            } else {
                services.awaitIfAllowed(dispatcher::close);
            }
        }
    }

    private void handle(ControlEvent control, EventInfo info) {
        RequestDispatcher<Q, R> dispatcher = dispatchers.get(info.stream());
        switch (control.step()) {
            case OPEN -> {
                if (dispatcher == null) {
                    manager.connections().stream()
                            .filter(connection -> isTo(connection, info.publisher()))
                            .findAny()
                            .ifPresent(connection -> admit(info.stream(), connection));
                }
            }
            case READY ->
                Objects.requireNonNull(dispatcher, "READY came before OPEN").tellClock();
            case CLOSE -> dismiss(info.stream());
        }
    }

    private static boolean isTo(Connection connection, Peer peer) {
        return connection.peer().id().equals(peer.id())
                && connection.peer().address().equals(peer.address());
    }

    private void admit(String stream, Connection connection) {
        var names = new RpcStreamNames(definition.name(), stream.substring(stream.lastIndexOf(':') + 1));
        var dispatcher = new RequestDispatcher<>(this, names, connection);
        dispatchers.put(stream, dispatcher);
        dispatcher.open(names.requests());
    }

    /** A stream's end is announced after its events are handled, so it cannot overtake the OPEN. */
    private void noticed(Notice notice) {
        if (notice.kind() == Notice.Kind.PUBLISHER_ENDED || notice.kind() == Notice.Kind.PUBLISHER_LOST) {
            notice.stream().ifPresent(this::dismiss);
            discardFailures();
        }
    }

    private void dismiss(String stream) {
        RequestDispatcher<Q, R> dispatcher = dispatchers.remove(stream);
        if (dispatcher != null) {
            dispatcher.stop();
            Helpers.run(dispatcher::close);
        }
    }

    /** A subscription holds a failure for each lost publisher until a wait throws it, so they would pile up. */
    private void discardFailures() {
        Subscription<ControlEvent> subscription = controls;
        while (subscription != null) {
            try {
                subscription.awaitEnd(Integer.MAX_VALUE, Duration.ZERO);
                return;
            } catch (DeadlineException | ClosedException noMore) {
                return;
            } catch (TidegateException e) {
                LOG.debug("a requester of service {} failed", definition.name(), e);
            }
        }
    }
}
