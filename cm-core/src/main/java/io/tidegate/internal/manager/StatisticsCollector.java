package io.tidegate.internal.manager;

import io.tidegate.Peer;
import io.tidegate.PeerLostException;
import io.tidegate.Statistics;
import io.tidegate.internal.base.Text;
import io.tidegate.internal.bulk.BulkTransfers;
import io.tidegate.internal.bulk.PullCoordinator;
import io.tidegate.internal.channel.receive.SubscribedStreams;
import io.tidegate.internal.channel.send.PublishedStreams;
import io.tidegate.internal.channel.send.SendMemory;
import io.tidegate.internal.connection.Connections;
import io.tidegate.internal.connection.PeerConnection;
import io.tidegate.internal.handshake.Opener;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.statistics.Figures;
import io.tidegate.internal.statistics.StatisticsExchange;
import io.tidegate.internal.wire.FrameHandler;
import io.tidegate.internal.wire.PeerLink;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Gathers a manager's statistics from its parts, which count what they must anyway. It belongs to the loop. */
final class StatisticsCollector {
    private final long openedAt = System.nanoTime();
    private final Opener opener;
    private final Connections connections;
    private final SendMemory memory;
    private final PublishedStreams publications;
    private final SubscribedStreams subscriptions;
    private final BulkTransfers bulk;

    StatisticsCollector(
            Opener opener,
            Connections connections,
            SendMemory memory,
            PublishedStreams publications,
            SubscribedStreams subscriptions,
            BulkTransfers bulk) {
        this.opener = opener;
        this.connections = connections;
        this.memory = memory;
        this.publications = publications;
        this.subscriptions = subscriptions;
        this.bulk = bulk;
    }

    /** Leaves out the connection that the question came on, if it came on one. */
    Figures take(@Nullable PeerConnection asker) {
        return new Figures(
                opener.name(),
                opener.id(),
                System.currentTimeMillis(),
                System.nanoTime() - openedAt,
                memory.pool().reserved(),
                memory.pool().cap(),
                bulk.memory().pool().reserved(),
                bulk.memory().pool().cap(),
                memory.replayPool().reserved(),
                bulk.holds().isHolding(),
                connections.all().stream()
                        .filter(connection -> connection != asker && connection.isOpen())
                        .map(StatisticsCollector::describe)
                        .toList(),
                publications.statistics(),
                subscriptions.statistics(),
                describe(bulk.pulls().view()));
    }

    /** Returns what asks and answers on a new connection. */
    FrameHandler exchangeOn(Loop loop, PeerConnection connection) {
        return new StatisticsExchange(loop, connection, whole -> take(whole ? null : connection), this::askPeerOf);
    }

    /** Asks for the statistics of whoever is at a link's other end; or if an id is given, of that peer of theirs. */
    void ask(PeerLink link, String id, CompletableFuture<Statistics> answer) {
        if (link instanceof PeerConnection connection) {
            ((StatisticsExchange) connection.inquiries()).ask(id, answer);
        } else if (id.isEmpty()) {
            answer.complete(take(null));
        } else {
            askPeerOf(id, answer);
        }
    }

    private void askPeerOf(String id, CompletableFuture<Statistics> answer) {
        connections.all().stream()
                .filter(connection ->
                        connection.isOpen() && connection.peer().id().equals(id))
                .findAny()
                .ifPresentOrElse(
                        connection -> ((StatisticsExchange) connection.inquiries()).askForAnother(answer),
                        () -> answer.completeExceptionally(
                                new PeerLostException("no peer has the id " + Text.printable(id))));
    }

    private static Statistics.OfConnection describe(PeerConnection connection) {
        Peer peer = connection.peer();
        return new Figures.ConnectionRow(peer.name(), peer.id(), peer.address(), connection.transport());
    }

    private static Statistics.OfPulls describe(PullCoordinator.View view) {
        return new Figures.PullsRow(
                view.schedule(),
                view.nextWindow().map(Duration::toNanos),
                view.shortfall(),
                view.waiting(),
                view.backlogBytes(),
                view.chunksInFlight(),
                view.holdingPublishers(),
                view.pulledEvents(),
                view.pulledBytes(),
                view.failures(),
                view.windowNanos(),
                view.pullNanos());
    }
}
