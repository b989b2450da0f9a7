package io.tidegate.internal.manager;

import io.tidegate.Peer;
import io.tidegate.Statistics;
import io.tidegate.internal.bulk.BulkTransfers;
import io.tidegate.internal.bulk.PullCoordinator;
import io.tidegate.internal.channel.receive.SubscribedStreams;
import io.tidegate.internal.channel.send.PublishedStreams;
import io.tidegate.internal.channel.send.SendMemory;
import io.tidegate.internal.connection.Connections;
import io.tidegate.internal.connection.PeerConnection;
import io.tidegate.internal.handshake.Opener;
import io.tidegate.internal.statistics.Figures;
import java.time.Duration;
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
                bulk.holds().isHolding(),
                connections.all().stream()
                        .filter(connection -> connection != asker && connection.isOpen())
                        .map(StatisticsCollector::describe)
                        .toList(),
                publications.statistics(),
                subscriptions.statistics(),
                describe(bulk.pulls().view()));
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
