package io.tidegate.internal.manager;

import io.tidegate.Peer;
import io.tidegate.Statistics;
import io.tidegate.internal.connection.Connections;
import io.tidegate.internal.connection.Session;
import io.tidegate.internal.open.Opener;
import io.tidegate.internal.publish.Publications;
import io.tidegate.internal.publish.SendMemory;
import io.tidegate.internal.pull.Pulls;
import io.tidegate.internal.statistics.Figures;
import io.tidegate.internal.subscribe.Subscriptions;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Gathers a manager's statistics from its parts, which count what they must anyway. It belongs to the loop. */
final class Census {
    private final long openedAt = System.nanoTime();
    private final Opener opener;
    private final Connections connections;
    private final SendMemory memory;
    private final Publications publications;
    private final Subscriptions subscriptions;
    private final Pulls pulls;

    Census(
            Opener opener,
            Connections connections,
            SendMemory memory,
            Publications publications,
            Subscriptions subscriptions,
            Pulls pulls) {
        this.opener = opener;
        this.connections = connections;
        this.memory = memory;
        this.publications = publications;
        this.subscriptions = subscriptions;
        this.pulls = pulls;
    }

    /** Leaves out the connection that the question came on, if it came on one. */
    Figures take(@Nullable Session asker) {
        return new Figures(
                opener.name(),
                opener.id(),
                System.currentTimeMillis(),
                System.nanoTime() - openedAt,
                memory.pool().reserved(),
                memory.pool().cap(),
                subscriptions.pool().reserved(),
                subscriptions.pool().cap(),
                publications.holds().isHolding(),
                connections.all().stream()
                        .filter(session -> session != asker && session.isOpen())
                        .map(Census::describe)
                        .toList(),
                publications.statistics(),
                subscriptions.statistics(),
                describe(pulls.view()));
    }

    private static Statistics.OfConnection describe(Session session) {
        Peer peer = session.peer();
        return new Figures.ConnectionRow(peer.name(), peer.id(), peer.address(), session.transport());
    }

    private static Statistics.OfPulls describe(Pulls.View view) {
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
                view.failures());
    }
}
