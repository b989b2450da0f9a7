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
import io.tidegate.internal.failure.FailureLog;
import io.tidegate.internal.rpc.Protocol.Control;
import io.tidegate.internal.rpc.Protocol.Names;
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

/** A service: it keeps a desk for each requester, for as long as that one's control stream lasts. Thread-safe. */
final class Server<Q, R> implements Task {
    private static final Logger LOG = LoggerFactory.getLogger(Responder.class);

    /** How often idle requesters are told the time, so that drift does not eat into their deadlines. */
    private static final Duration CLOCK_PERIOD = Duration.ofSeconds(5);

    final ConnectionManager manager;
    final String service;
    final Class<Q> requestType;
    final Class<R> replyType;
    final Responder<? super Q, ? extends R> responder;

    private final Services services;
    private final FailureLog failures = new FailureLog(LOG);
    private final Map<String, Desk<Q, R>> desks = new ConcurrentHashMap<>();
    private final List<Task> tasks = new CopyOnWriteArrayList<>();
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile @Nullable Subscription<Control> controls;

    Server(
            Services services,
            String service,
            Class<Q> requestType,
            Class<R> replyType,
            Responder<? super Q, ? extends R> responder) {
        this.services = services;
        this.manager = services.manager;
        this.service = service;
        this.requestType = requestType;
        this.replyType = replyType;
        this.responder = Objects.requireNonNull(responder, "responder");
    }

    void open() {
        tasks.add(manager.onNotice(this::noticed));
        tasks.add(services.timers.every(CLOCK_PERIOD, () -> desks.values().forEach(Desk::tellClock)));
        controls = manager.subscribe(new Names(service, "*").control(), Control.class, Protocol.SUBSCRIBING)
                .onEvent(this::handle);
    }

    void threw(Peer requester, Throwable thrown) {
        failures.warn(new HandlerException(
                "service " + service + " threw " + thrown + " on a request from " + requester.name(), thrown));
    }

    @Override
    public void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        desks.values().forEach(Desk::stop);
        tasks.forEach(Task::close);
        Endings.finish(controls);
        services.forget(this);
        desks.values().forEach(Desk::stop);
        for (Desk<Q, R> desk : desks.values()) {
            if (desk.isResponder(Thread.currentThread())) {
                Helpers.run(desk::close); // its reply is still to be sent
            } else {
                services.awaitIfAllowed(desk::close);
            }
        }
    }

    private void handle(Control control, EventInfo info) {
        Desk<Q, R> desk = desks.get(info.stream());
        switch (control.step()) {
            case OPEN -> {
                if (desk == null) {
                    manager.connections().stream()
                            .filter(connection -> isTo(connection, info.publisher()))
                            .findAny()
                            .ifPresent(connection -> admit(info.stream(), connection));
                }
            }
            case READY -> Objects.requireNonNull(desk, "the line is not open").tellClock();
            case CLOSE -> dismiss(info.stream());
        }
    }

    private static boolean isTo(Connection connection, Peer peer) {
        return connection.peer().id().equals(peer.id())
                && connection.peer().address().equals(peer.address());
    }

    private void admit(String stream, Connection connection) {
        Names names = Names.ofControl(service, stream);
        var desk = new Desk<>(this, names, connection);
        desks.put(stream, desk);
        desk.open(names.requests());
    }

    /** A stream's end is announced after its events are handled, so it cannot overtake the opening of its desk. */
    private void noticed(Notice notice) {
        if (notice.kind() == Notice.Kind.PUBLISHER_ENDED || notice.kind() == Notice.Kind.PUBLISHER_LOST) {
            notice.stream().ifPresent(this::dismiss);
            discardFailures();
        }
    }

    private void dismiss(String stream) {
        Desk<Q, R> desk = desks.remove(stream);
        if (desk != null) {
            desk.stop();
            Helpers.run(desk::close);
        }
    }

    /** A subscription keeps each lost publisher until a wait has thrown it. */
    private void discardFailures() {
        Subscription<Control> subscription = controls;
        while (subscription != null) {
            try {
                subscription.awaitEnd(Integer.MAX_VALUE, Duration.ZERO);
                return;
            } catch (DeadlineException | ClosedException noMore) {
                return;
            } catch (TidegateException e) {
                LOG.debug("a requester of service {} failed", service, e);
            }
        }
    }
}
