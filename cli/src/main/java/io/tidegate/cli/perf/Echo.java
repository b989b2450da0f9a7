package io.tidegate.cli.perf;

import io.tidegate.ConnectionManager;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.attr.AttrList;
import io.tidegate.cli.base.Exit;
import io.tidegate.cli.base.Session;
import io.tidegate.cli.child.Parent;
import io.tidegate.cli.perf.Traffic.Large;
import io.tidegate.cli.perf.Traffic.Small;
import java.util.List;

/**
 * The listening end, which returns pings and checks everything. A failed check is a handler's exception, and so reaches
 * both ends. Each count belongs to the thread of its handler.
 */
final class Echo {
    private final Publication<Small> echoes;
    private final List<Subscription<?>> subscriptions;
    private long pings;
    private long events;
    private long blocks;

    Echo(ConnectionManager manager) {
        echoes = manager.publish(Traffic.ECHOES, Small.class);
        subscriptions = List.of(
                manager.subscribe(Traffic.PINGS, Small.class).inline(this::echo),
                manager.subscribe(Traffic.EVENTS, Small.class).inline(event -> event.check(events++)),
                manager.subscribe(Traffic.BLOCKS, Large.class).onEvent(block -> block.check(blocks++)));
    }

    /** Runs as the child of a local measurement. Takes the attributes. */
    public static void main(String[] args) {
        Exit.after(() -> {
            Parent.follow();
            try (Session session = Session.open(AttrList.parse(args[0]))) {
                var echo = new Echo(session.manager());
                session.listen();
                echo.awaitEnd();
            }
            return Exit.DONE;
        });
    }

    /** Waits until one measurement is over. */
    void awaitEnd() {
        subscriptions.forEach(subscription -> subscription.awaitEnd(1));
    }

    private void echo(Small ping) {
        ping.check(pings++);
        echoes.submit(ping);
    }
}
