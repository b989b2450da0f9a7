package io.tidegate.internal.rpc;

import static io.tidegate.internal.rpc.RpcProtocol.WINDOW;

import io.tidegate.ClosedException;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Requester;
import io.tidegate.Responder;
import io.tidegate.Task;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.LoopScheduler;
import io.tidegate.internal.rpc.RpcService.Definition;
import io.tidegate.internal.task.Helpers;
import io.tidegate.internal.task.Tasks;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** A manager's services and requesters. Thread-safe. */
public final class Services {
    final ConnectionManager manager;

    /** Separate from the program's tasks, which may block and would delay deadlines. */
    final Tasks timers;

    private final BooleanSupplier inLoop;
    private final Map<String, RpcService<?, ?>> servers = new HashMap<>();
    private final Set<RpcRequester<?, ?>> clients = new HashSet<>();
    private boolean closed;

    public Services(ConnectionManager manager, LoopScheduler loop) {
        this.manager = manager;
        this.timers = new Tasks(loop, "tidegate-deadlines");
        this.inLoop = loop::inLoop;
    }

    /** Starts a service. Closing it waits up to {@code timeout} for running requests. */
    public <Q, R> Task serve(
            String service,
            Class<Q> requestType,
            Class<R> replyType,
            int concurrency,
            Responder<? super Q, ? extends R> responder,
            Duration timeout) {
        RpcProtocol.check(service, requestType, replyType);
        if (concurrency < 1 || concurrency > WINDOW) {
            throw new IllegalArgumentException("concurrency must be 1 to " + WINDOW + ", not " + concurrency);
        }
        Objects.requireNonNull(responder, "responder");
        var server = new RpcService<>(
                this, new Definition<Q, R>(service, requestType, replyType, concurrency, responder, timeout));
        synchronized (this) {
            checkOpen();
            if (servers.putIfAbsent(service, server) != null) {
                throw new IllegalStateException("this manager already serves " + service);
            }
        }
        try {
            server.open();
            return server;
        } catch (RuntimeException e) {
            server.close();
            throw e;
        }
    }

    public <Q, R> Requester<Q, R> requester(Contact server, String service, Class<Q> requestType, Class<R> replyType) {
        RpcProtocol.check(service, requestType, replyType);
        var client = new RpcRequester<>(this, server, service, requestType, replyType);
        synchronized (this) {
            checkOpen();
            clients.add(client);
        }
        return client;
    }

    /** Requesters go first, as a responder may be waiting for one. */
    public void close(Deadline deadline) {
        List<RpcRequester<?, ?>> asking;
        List<RpcService<?, ?>> serving;
        synchronized (this) {
            closed = true;
            asking = List.copyOf(clients);
            serving = List.copyOf(servers.values());
        }
        asking.forEach(RpcRequester::close);
        serving.forEach(RpcService::close);
        timers.close(deadline);
    }

    /** Runs work that may wait on the calling thread, or on a helper if the caller is the loop. */
    void awaitIfAllowed(Runnable closing) {
        if (inLoop.getAsBoolean()) {
            Helpers.run(closing);
        } else {
            closing.run();
        }
    }

    synchronized void forget(RpcRequester<?, ?> client) {
        clients.remove(client);
    }

    synchronized void forget(RpcService<?, ?> server) {
        servers.remove(server.definition.name(), server);
    }

    private void checkOpen() {
        if (closed) {
            throw new ClosedException("the manager is closed");
        }
    }
}
