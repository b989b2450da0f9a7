package io.tidegate;

/**
 * Answers the requests of a {@linkplain ConnectionManager#serve service}.
 *
 * <p><b>Threads.</b> It runs on the manager's threads, and may block. One requester's requests come in order, one at a
 * time, unless the service asked for concurrency; those of different requesters may come at once.
 *
 * <p><b>Ownership.</b> The request's blocks are closed once it is answered, unless retained. The reply's blocks pass to
 * the service, which closes them: to keep one, reply with its {@link Block#retain()}.
 *
 * @param <Q> the request type
 * @param <R> the reply type
 */
@FunctionalInterface
public interface Responder<Q, R> {
    /** Returns the reply, never null. What it throws fails that request with {@link HandlerException}. */
    R respond(Q request) throws Exception;
}
