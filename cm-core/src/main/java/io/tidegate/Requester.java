package io.tidegate;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * The asking end of one {@linkplain ConnectionManager#serve service}. It dials at the first request, and again at the
 * first after a loss. A request is executed at most once, and is not started after its deadline.
 *
 * <p><b>Threads.</b> Any threads may call any method at once. Futures complete on threads of the manager's, in no
 * particular order, where dependent actions may block and make further requests.
 *
 * <p><b>Ownership.</b> A request's blocks may be closed as soon as {@link #request} returns, and must not be written
 * again. A reply's blocks belong to whoever takes it from the future, who closes them. Those of a reply that comes
 * after its future has completed are closed for you.
 *
 * @param <Q> the request type
 * @param <R> the reply type
 */
public interface Requester<Q, R> extends AutoCloseable {
    /**
     * Makes a request, without waiting. The timeout covers dialling, queueing, execution and the reply. The future
     * fails with:
     *
     * <ul>
     *   <li>{@link HandlerException} if the responder threw;
     *   <li>{@link DeadlineException} if the time ran out;
     *   <li>{@link PeerLostException} if the server was lost, or closed the service;
     *   <li>{@link FormatException} if the request or the reply could not be read;
     *   <li>{@link ClosedException} if this requester or its manager was closed.
     * </ul>
     *
     * <p>Cancelling the future withdraws the request only if it has not been sent.
     */
    CompletableFuture<R> request(Q request, Duration timeout);

    /** Withdraws the requests that the server has not started, and fails all open ones. Closing twice is harmless. */
    @Override
    void close();
}
