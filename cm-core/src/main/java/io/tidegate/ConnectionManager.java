package io.tidegate;

import io.tidegate.attr.AttrList;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * One process's end of every stream: it listens, dials, publishes and subscribes. A process usually has one.
 *
 * <p>Settings come from the call, then the manager, then the variable {@code TIDEGATE_ATTRS}, then the defaults. An
 * unknown or ill-typed one is an {@link io.tidegate.attr.AttrException}.
 *
 * <p><b>Threads.</b> Any thread may call any method. A call that would have to wait throws {@link
 * IllegalStateException} inside an {@linkplain SubscriptionBuilder#inline(Handler) inline handler}.
 *
 * <p><b>Ownership.</b> Closing the manager closes everything that it made. Its threads do not keep the JVM alive.
 */
public interface ConnectionManager extends AutoCloseable {
    /** {@return a new manager with default settings} */
    static ConnectionManager open() {
        return open(AttrList.empty());
    }

    /** {@return a new manager with these settings} */
    static ConnectionManager open(AttrList settings) {
        return Format.ENGINE.open(settings);
    }

    /** Listens where the manager's settings say, by default on any loopback port, and returns the contact. */
    default Contact listen() {
        return listen(AttrList.empty());
    }

    /** Listens on one port ({@code address}, {@code advertise}, {@code contact-file}), and returns the contact. */
    Contact listen(AttrList settings);

    /**
     * Returns the connection to a peer, dialling until {@code connect-timeout} if there is none. Publications and
     * subscriptions dial by themselves; this is for a program that wants to see what it would get.
     */
    Connection connect(Contact peer);

    /** Publishes a stream of a record, a sealed interface of records, String, byte[] or {@link DynamicEvent}. */
    default <T> Publication<T> publish(String stream, Class<T> type) {
        return publish(stream, type, AttrList.empty());
    }

    /** Publishes a stream, with settings that also apply to the connections that it dials. */
    <T> Publication<T> publish(String stream, Class<T> type, AttrList settings);

    /**
     * Starts to describe a subscription to a stream, read as any type that {@link #publish} takes. A {@code *} in
     * the name stands for any characters, and takes every stream that matches, now or later. A dialled publisher of a
     * pattern has ended once it has closed its manager.
     */
    default <T> SubscriptionBuilder<T> subscribe(String stream, Class<T> type) {
        return subscribe(stream, type, AttrList.empty());
    }

    /** Starts to describe a subscription, with settings that also apply to the connections that it dials. */
    <T> SubscriptionBuilder<T> subscribe(String stream, Class<T> type, AttrList settings);

    /** Opens a log to read what it holds now, from its earliest event. Its publisher may be running, or not. */
    default <T> LogReader<T> readLog(Path folder, Class<T> type) {
        return readLog(folder, type, AttrList.empty());
    }

    /** Opens a log to read from {@code start}. */
    <T> LogReader<T> readLog(Path folder, Class<T> type, AttrList settings);

    /** * Leases a block, waiting up to {@code submit-timeout} for room under {@code memory.send}. Its bytes are zeros
     * until they are written.
     */
    Block allocate(long length);

    /** Leases a block, and throws {@link DeadlineException} if there is no room within {@code timeout}. */
    Block allocate(long length, Duration timeout);

    /** Replaces all {@code pull.*} settings, for running pulls too. An empty list removes the schedule. */
    void reschedule(AttrList schedule);

    /**
     * Asks a peer what it publishes, dialling as {@link #connect} does.
     *
     * @throws DeadlineException if there is no connection, or then no answer, within {@code connect-timeout}
     */
    List<StreamInfo> streams(Contact peer);

    /** Hands every {@link Notice} from now on to {@code handler}, in order, on a thread of the manager's. */
    Task onNotice(Handler<? super Notice> handler);

    /**
     * Answers the requests of every {@link Requester} that dials this manager and names the service. Both types are
     * those that streams take. Closing the task lets running requests be answered, and fails the others.
     *
     * @throws IllegalStateException if this manager already serves that name
     */
    default <Q, R> Task serve(
            String service, Class<Q> requestType, Class<R> replyType, Responder<? super Q, ? extends R> responder) {
        return serve(service, requestType, replyType, 1, responder);
    }

    /** As the other {@code serve}, but runs up to {@code concurrency} (1 to 64) of each requester's requests at once. */
    <Q, R> Task serve(
            String service,
            Class<Q> requestType,
            Class<R> replyType,
            int concurrency,
            Responder<? super Q, ? extends R> responder);

    /** Returns at once the means to make requests of a service, which may start later. */
    <Q, R> Requester<Q, R> requester(Contact server, String service, Class<Q> requestType, Class<R> replyType);

    /** Runs an action once, after a delay. A manager's actions run one at a time, on a thread that does nothing else. */
    Task after(Duration delay, Action action);

    /** As {@link #after}, at every multiple of a positive period from now, but for those that pass while it is late. */
    Task every(Duration period, Action action);

    /** Makes this manager's pulls obey a policy of the program's too, until the task is closed. */
    Task addPullPolicy(PullPolicy policy);

    /**
     * Stops all pulls from this manager, and returns once the reads in flight have ended. Inline events still flow,
     * but not those behind a large one on the same stream. Holds may overlap, and any thread may close one. A lossy
     * subscriber is waited for 20 ms at most.
     *
     * @throws DeadlineException if a subscriber is still reading after {@code peer-timeout}; nothing is held then
     */
    PullHold holdPulls();

    /** {@return the connections that are open now, whichever end dialled} */
    List<Connection> connections();

    /** {@return what this manager is doing now} Events pay nothing for it, and it may be called from any handler. */
    Statistics statistics();

    /**
     * Asks a peer for its statistics, dialling as {@link #connect} does. They leave out the connection to this manager.
     *
     * @throws DeadlineException if there is no connection, or then no answer, within {@code connect-timeout}
     */
    Statistics statistics(Contact peer);

    /**
     * Asks a peer to ask one of its own peers, which need not listen.
     *
     * @param id that one's identity, from the {@linkplain Statistics#connections() connections} of the first
     * @throws PeerLostException if the two have no connection
     * @throws DeadlineException if there is no answer within {@code connect-timeout}
     */
    Statistics statistics(Contact peer, String id);

    /** {@return every transport and provider that is installed, best first, and whether it works here} */
    List<TransportStatus> transports();

    /**
     * Closes the subscriptions, sends what the publications still hold, and disconnects. A stream that was not
     * {@linkplain Publication#end() ended} is seen by its subscribers as a publisher that left. Closing twice is
     * harmless.
     *
     * @throws TidegateException if events were not delivered, with their count; everything is closed all the same
     */
    @Override
    void close();
}
