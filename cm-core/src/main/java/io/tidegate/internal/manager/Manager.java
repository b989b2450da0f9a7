package io.tidegate.internal.manager;

import io.tidegate.Action;
import io.tidegate.Block;
import io.tidegate.ClosedException;
import io.tidegate.Connection;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Handler;
import io.tidegate.LogReader;
import io.tidegate.Notice;
import io.tidegate.Publication;
import io.tidegate.PullHold;
import io.tidegate.PullPolicy;
import io.tidegate.Requester;
import io.tidegate.Responder;
import io.tidegate.Statistics;
import io.tidegate.StreamInfo;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.Task;
import io.tidegate.TidegateException;
import io.tidegate.TransportStatus;
import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.bulk.BulkTransfers;
import io.tidegate.internal.bulk.PullCoordinator;
import io.tidegate.internal.bulk.PullTrace;
import io.tidegate.internal.channel.receive.SubscribedStreams;
import io.tidegate.internal.channel.send.PublishedStreams;
import io.tidegate.internal.channel.send.SendMemory;
import io.tidegate.internal.client.BlockAllocator;
import io.tidegate.internal.client.Publications;
import io.tidegate.internal.client.StoredEventReader;
import io.tidegate.internal.client.Subscriptions;
import io.tidegate.internal.connection.Connections;
import io.tidegate.internal.connection.FrameHandlers;
import io.tidegate.internal.connection.PeerConnection;
import io.tidegate.internal.connection.SelfConnection;
import io.tidegate.internal.handshake.HandshakeKeys;
import io.tidegate.internal.handshake.Opened;
import io.tidegate.internal.handshake.Opener;
import io.tidegate.internal.log.PagePool;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.Flusher;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.loop.Signal;
import io.tidegate.internal.rpc.Services;
import io.tidegate.internal.settings.Keys;
import io.tidegate.internal.settings.Settings;
import io.tidegate.internal.settings.Start;
import io.tidegate.internal.statistics.Jmx;
import io.tidegate.internal.store.Disks;
import io.tidegate.internal.task.HandlerThread;
import io.tidegate.internal.task.Notices;
import io.tidegate.internal.task.Tasks;
import io.tidegate.internal.wire.FrameHandler;
import io.tidegate.internal.wire.PeerLink;
import io.tidegate.schedule.Schedule;
import io.tidegate.spi.Carrier;
import io.tidegate.spi.CarrierHost;
import io.tidegate.spi.PullChunk;
import io.tidegate.spi.Transport;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A connection manager: it wires the parts together, and closes them in order. Thread-safe. */
public final class Manager implements ConnectionManager {
    private static final Logger LOG = LoggerFactory.getLogger(ConnectionManager.class);

    /** How long peers get to close their ends, and this manager's threads to stop, once the events are settled. */
    private static final Duration PARTING = Duration.ofSeconds(2);

    private final Settings settings;
    private final Notices notices = new Notices();
    private final Map<String, Carrier> carriers = new LinkedHashMap<>();
    private final ThreadPoolExecutor mapper;
    private final Loop loop;
    private final PullTrace trace;
    private final BulkTransfers bulk;
    private final PullCoordinator pulls;
    private final Opener opener;
    private final Connections connections;
    private final SendMemory memory;
    private final PublishedStreams published;
    private final SubscribedStreams subscribed;
    private final BlockAllocator allocator;
    private final Publications publications;
    private final Subscriptions subscriptions;
    private final Services services;
    private final StatisticsCollector collector;
    private final Jmx jmx;
    private final Tasks tasks;
    private final Disks disks;
    private final PeerQuestions questions;
    /** The loop's, from its first use. */
    private @Nullable SelfConnection self;

    private final AtomicBoolean closed = new AtomicBoolean();
    private final CompletableFuture<Boolean> shutDown = new CompletableFuture<>();
    private final AtomicReference<List<TidegateException>> undelivered = new AtomicReference<>(List.of());

    @SuppressWarnings("NullAway") // the parts keep these callbacks, and call them only once the loop has started
    private Manager(AttrList given, Disks disks) {
        this.disks = disks;
        Plugins plugins = Plugins.load();
        settings = new Settings(given, plugins.all());
        AttrList own = settings.ofManager();

        Schedule schedule = Schedule.from(own);
        plugins.suppliers().forEach(supplier -> supplier.configure(own));
        for (Transport transport : plugins.transports()) {
            var host = new Host();
            host.carrier = carriers.computeIfAbsent(transport.name(), unused -> transport.open(host));
        }
        opener = new Opener(own, plugins.connectors(), carriers, this::accepted);
        opener.check(own);
        trace = new PullTrace(own.find(Keys.TRACE));

        loop = new Loop(own.get(Keys.IDLE), this::fault);
        tasks = new Tasks(loop, "tidegate-tasks");
        services = new Services(this, loop);
        mapper = new ThreadPoolExecutor(0, 1, 5, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Manager::mapperThread);
        bulk = BulkTransfers.create(loop, schedule, trace, mapper, own.get(Keys.MEMORY_RECEIVE), plugins.suppliers());
        pulls = bulk.pulls();
        var flusher = new Flusher(loop);
        loop.add(flusher);
        connections = new Connections(
                loop,
                flusher,
                opener,
                new AllSides(),
                notices,
                connection -> connection.transfers().start());
        var channelHost = new ManagerChannelHost(loop, new PagePool(), connections, this::self, notices);
        questions = new PeerQuestions(loop, channelHost);
        memory = new SendMemory(loop, mapper, own.get(Keys.MEMORY_SEND), plugins.suppliers());
        published = new PublishedStreams(
                channelHost, memory, disks, own, own.find(HandshakeKeys.NAME).orElse(""));
        // Blocks that were received and submitted again hold receive memory.
        bulk.memory().whenShort(length -> published.giveWay(bulk.memory().pool(), length));
        published.whenSpare(bulk.memory()::memoryFreed);
        subscribed = new SubscribedStreams(channelHost);
        subscribed.own.include(
                published::publishes, () -> Optional.ofNullable(self).ifPresent(SelfConnection::deliver));
        allocator = new BlockAllocator(loop, memory, published, connections::all, own);
        publications =
                new Publications(loop, channelHost, published, flusher, allocator, subscribed.own::beforePublishing);
        subscriptions = new Subscriptions(loop, subscribed, bulk.memory()::leaseSmall, publications, own);
        collector = new StatisticsCollector(opener, connections, memory, published, subscribed, bulk);
        jmx = new Jmx(opener.id(), this::statistics);
    }

    public static ConnectionManager open(AttrList settings, Disks disks) {
        var manager = new Manager(settings, disks);
        manager.loop.start();
        if (manager.settings.ofManager().get(Keys.JMX)) {
            manager.jmx.registerSoon(manager.loop);
        }
        return manager;
    }

    @Override
    public Contact listen(AttrList given) {
        loop.checkMayWait("listen");
        AttrList merged = settings(given);
        loop.call(subscribed.own::listening);
        return opener.listen(merged);
    }

    @Override
    public Connection connect(Contact peer) {
        return ask(peer, "connect", (connection, answer) -> answer.complete(connection));
    }

    @Override
    public List<StreamInfo> streams(Contact peer) {
        return ask(peer, "streams", subscribed::list);
    }

    @Override
    public Statistics statistics() {
        var taken = new CompletableFuture<Statistics>();
        loop.call(() -> taken.complete(collector.take(null)));
        return taken.join();
    }

    @Override
    public Statistics statistics(Contact peer) {
        return askForStatistics(peer, "");
    }

    @Override
    public Statistics statistics(Contact peer, String id) {
        if (id.isEmpty()) {
            throw new IllegalArgumentException("a manager's id is never empty");
        }
        return askForStatistics(peer, id);
    }

    @Override
    public <T> LogReader<T> readLog(Path folder, Class<T> type, AttrList given) {
        loop.checkMayWait("readLog");
        Start start = settings(given).get(Keys.START);
        return StoredEventReader.open(disks.folders().apply(folder), type, start, allocator);
    }

    private Statistics askForStatistics(Contact peer, String id) {
        return ask(peer, "statistics", (link, answer) -> collector.ask(link, id, answer));
    }

    private PeerLink self() {
        if (self == null || !self.isOpen()) {
            self = new SelfConnection(
                    loop, opener.id(), opener.name(), memory.pool(), published::side, subscribed::side);
        }
        return self;
    }

    @Override
    public Task onNotice(Handler<? super Notice> handler) {
        checkOpen();
        return notices.add(handler);
    }

    private <R> R ask(Contact peer, String call, BiConsumer<PeerLink, CompletableFuture<R>> question) {
        return questions.ask(peer, settings(AttrList.empty()), call, question);
    }

    @Override
    public <T> Publication<T> publish(String stream, Class<T> type, AttrList given) {
        return publications.publish(stream, type, settings(given));
    }

    @Override
    public <T> SubscriptionBuilder<T> subscribe(String stream, Class<T> type, AttrList given) {
        return subscriptions.builder(stream, type, settings(given));
    }

    @Override
    public Block allocate(long length) {
        return allocator.allocate(length);
    }

    @Override
    public Block allocate(long length, Duration timeout) {
        return allocator.allocate(length, timeout);
    }

    @Override
    public void reschedule(AttrList given) {
        checkOpen();
        given.validate(Schedule.KEYS);
        Schedule schedule = Schedule.from(given);
        loop.call(() -> pulls.replace(schedule));
    }

    @Override
    public Task addPullPolicy(PullPolicy policy) {
        checkOpen();
        Task added = pulls.addPolicy(Objects.requireNonNull(policy, "policy"));
        loop.call(pulls::applyPolicies);
        return added;
    }

    @Override
    public PullHold holdPulls() {
        checkOpen();
        return bulk.holds().hold(loop, settings.ofManager().get(HandshakeKeys.PEER_TIMEOUT));
    }

    @Override
    public <Q, R> Task serve(
            String service,
            Class<Q> requestType,
            Class<R> replyType,
            int concurrency,
            Responder<? super Q, ? extends R> responder) {
        Duration closeTimeout = settings.ofManager().get(Keys.CLOSE_TIMEOUT);
        return services.serve(service, requestType, replyType, concurrency, responder, closeTimeout);
    }

    @Override
    public <Q, R> Requester<Q, R> requester(Contact server, String service, Class<Q> requestType, Class<R> replyType) {
        return services.requester(server, service, requestType, replyType);
    }

    @Override
    public Task after(Duration delay, Action action) {
        return tasks.after(delay, action);
    }

    @Override
    public Task every(Duration period, Action action) {
        return tasks.every(period, action);
    }

    @Override
    public List<Connection> connections() {
        return connections.all().stream()
                .filter(PeerConnection::isOpen)
                .map(Connection.class::cast)
                .toList();
    }

    @Override
    public List<TransportStatus> transports() {
        checkOpen();
        return opener.survey();
    }

    @Override
    public void close() {
        if (closed.getAndSet(true)) {
            awaitShutDown();
        } else if (loop.inLoop()) {
            // Closing needs the loop to run. What it would have thrown is logged, and thrown by a later close.
            var closer = new Thread(this::shutDown, "tidegate-close");
            closer.setDaemon(false);
            closer.start();
        } else {
            shutDown();
            throwUndelivered();
        }
    }

    /** Whoever else is closing may be a daemon, so the caller must not go on to exit. A handler is itself waited for.  */
    private void awaitShutDown() {
        if (!loop.inLoop() && !(Thread.currentThread() instanceof HandlerThread)) {
            shutDown.join();
            throwUndelivered();
        }
    }

    private void throwUndelivered() {
        List<TidegateException> failures = undelivered.getAndSet(List.of());
        if (!failures.isEmpty()) {
            failures.stream().skip(1).forEach(failures.get(0)::addSuppressed);
            throw failures.get(0);
        }
    }

    private void shutDown() {
        boolean interrupted = Thread.interrupted();
        Deadline deadline = Deadline.after(settings.ofManager().get(Keys.CLOSE_TIMEOUT));
        try {
            tasks.stop();
            services.close(deadline);
            subscriptions.close(deadline);
            bulk.memory().close();
            memory.close();
            tasks.close(deadline);
            undelivered.set(publications.close(deadline));
        } finally {
            interrupted |= Thread.interrupted();
            release();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void release() {
        try {
            // Not before, as a subscriber that is away may come back for what the publications hold.
            opener.stopListening();
            jmx.close();
            disconnect();
            loop.stop(PARTING);
            carriers.values().forEach(Carrier::close);
            mapper.shutdown();
            memory.closePools();
            bulk.packed().close();
            trace.close(PARTING);
            notices.close(PARTING);
        } finally {
            shutDown.complete(true);
        }
    }

    private void disconnect() {
        loop.call(connections::sayGoodbye);
        opener.close();
        awaitNoConnections();
        connections.all().forEach(connection -> connection.lose("this manager was closed"));
        awaitNoConnections();
    }

    private void awaitNoConnections() {
        Deadline deadline = Deadline.after(PARTING);
        Signal changed = connections.changed();
        try {
            for (long seen = changed.epoch();
                    !connections.all().isEmpty() && deadline.remaining() > 0;
                    seen = changed.epoch()) {
                loop.sleep(changed, seen, deadline.remaining());
            }
        } catch (TidegateException e) {
            LOG.debug("closing was interrupted", e);
        }
    }

    private AttrList settings(AttrList given) {
        checkOpen();
        AttrList merged = settings.of(given);
        Collection<String> encryption = opener.encryption(given);
        if (!encryption.isEmpty()) {
            // Any connection may carry any stream, so one plain connection would expose them all.
            throw new AttrException("encryption is a setting of the whole manager; give "
                    + String.join(", ", encryption) + " to ConnectionManager.open");
        }
        opener.check(merged);
        return merged;
    }

    private void checkOpen() {
        if (closed.get()) {
            throw new ClosedException("the manager is closed");
        }
    }

    private void accepted(Opened opened) {
        loop.execute(() -> connections.adopt(opened));
    }

    /** Nobody knows what state a fault has left behind, so every connection ends, and its users are told. */
    private void fault(Throwable fault) {
        List<PeerConnection> open =
                connections.all().stream().filter(PeerConnection::isOpen).toList();
        if (!open.isEmpty()) {
            LOG.error("the network loop met a fault", fault);
        }
        open.forEach(connection -> connection.fail("the network loop met a fault: " + fault));
    }

    private static Thread mapperThread(Runnable work) {
        var thread = new Thread(work, "tidegate-memory");
        thread.setDaemon(true);
        return thread;
    }

    private final class AllSides implements FrameHandlers {
        @Override
        public BulkTransfers bulk() {
            return bulk;
        }

        @Override
        public FrameHandler.Outbound outbound(PeerConnection connection) {
            return published.side(connection);
        }

        @Override
        public FrameHandler.Inbound inbound(PeerConnection connection) {
            return subscribed.side(connection);
        }

        @Override
        public FrameHandler statistics(PeerConnection connection) {
            return collector.exchangeOn(loop, connection);
        }
    }

    private final class Host implements CarrierHost {
        private volatile @Nullable Carrier carrier;

        @Override
        public AttrList settings() {
            return settings.ofManager();
        }

        @Override
        public void wakeLoop() {
            loop.wake();
        }

        @Override
        public void startPolling() {
            loop.execute(() -> connections.poll(Objects.requireNonNull(carrier)));
        }

        @Override
        public @Nullable PullChunk nextChunk() {
            return pulls.next(Objects.requireNonNull(carrier));
        }

        @Override
        public long nanosUntilNextChunk() {
            return pulls.nanosUntilNext(Objects.requireNonNull(carrier));
        }
    }
}
