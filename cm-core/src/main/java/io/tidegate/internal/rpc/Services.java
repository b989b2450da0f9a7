package io.tidegate.internal.rpc;

import io.tidegate.ClosedException;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Requester;
import io.tidegate.Responder;
import io.tidegate.Task;
import io.tidegate.internal.codec.Codecs;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.task.Helpers;
import io.tidegate.internal.task.Tasks;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** A manager's services and requesters. Thread-safe. */
public final class Services {
    final ConnectionManager manager;

    /** Apart from the program's tasks, which may block. */
    final Tasks timers = new Tasks("tidegate-deadlines");

    private final BooleanSupplier inLoop;
    private final Map<String, Server<?, ?>> servers = new HashMap<>();
    private final Set<Client<?, ?>> clients = new HashSet<>();
    private boolean closed;

    public Services(ConnectionManager manager, BooleanSupplier inLoop) {
        this.manager = manager;
        this.inLoop = inLoop;
    }

    public <Q, R> Task serve(
            String service, Class<Q> requestType, Class<R> replyType, Responder<? super Q, ? extends R> responder) {
        check(service, requestType, replyType);
        var server = new Server<>(this, service, requestType, replyType, responder);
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
        check(service, requestType, replyType);
        var client = new Client<>(this, server, service, requestType, replyType);
        synchronized (this) {
            checkOpen();
            clients.add(client);
        }
        return client;
    }

    /** Requesters go first, as a responder may be waiting for one. */
    public void close(Deadline deadline) {
        List<Client<?, ?>> asking;
        List<Server<?, ?>> serving;
        synchronized (this) {
            closed = true;
            asking = List.copyOf(clients);
            serving = List.copyOf(servers.values());
        }
        asking.forEach(Client::close);
        serving.forEach(Server::close);
        timers.close(deadline);
    }

    /** Runs work that may wait: here, unless this is the loop. */
    void awaitIfAllowed(Runnable closing) {
        if (inLoop.getAsBoolean()) {
            Helpers.run(closing);
        } else {
            closing.run();
        }
    }

    synchronized void forget(Client<?, ?> client) {
        clients.remove(client);
    }

    synchronized void forget(Server<?, ?> server) {
        servers.remove(server.service, server);
    }

    private void checkOpen() {
        if (closed) {
            throw new ClosedException("the manager is closed");
        }
    }

    private static void check(String service, Class<?> requestType, Class<?> replyType) {
        Protocol.checkName(service);
        Codecs.check(requestType);
        Codecs.check(replyType);
    }
}
