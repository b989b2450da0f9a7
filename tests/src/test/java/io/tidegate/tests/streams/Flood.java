package io.tidegate.tests.streams;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Shape.KIB;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.attr.AttrList;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;

/**
 * One of two peers that answer each other's blocks with blocks, from inside their handlers. Its monitor keeps the end of
 * its stream from falling inside a handler's run.
 */
final class Flood {
    static final String CAPS = "memory.send=2MiB, memory.receive=2MiB";
    static final String GAVE_UP = "gave up: ";
    static final int SEEDS = 6;
    static final int HOPS = 100;
    private static final String STREAM = "flood";
    private static final int BYTES = 256 * KIB;

    /** Completed with the first timeout, after which this peer only takes events. */
    final CompletableFuture<String> gaveUp = new CompletableFuture<>();
    /** Counts the waves that came here on their last hop. */
    final AtomicInteger spent = new AtomicInteger();

    private final ConnectionManager manager;
    private final int answers;
    private final Publication<Wave> out;
    private final Subscription<Wave> in;
    private volatile boolean stopped;

    record Wave(int hopsLeft, Block body) {}

    Flood(ConnectionManager manager, int answers, UnaryOperator<SubscriptionBuilder<Wave>> from) {
        this.manager = manager;
        this.answers = answers;
        out = manager.publish(STREAM, Wave.class);
        in = from.apply(manager.subscribe(STREAM, Wave.class)).onEvent(this::answer);
    }

    /** Dials the peer and starts the flood, until its input ends. Takes settings, a contact, and answers to a wave. */
    public static void main(String[] arguments) throws IOException {
        try (var manager = ConnectionManager.open(AttrList.parse(arguments[0]))) {
            Contact peer = Contact.parse(arguments[1]);
            var flood = new Flood(manager, Integer.parseInt(arguments[2]), builder -> builder.from(peer));
            flood.gaveUp.thenAccept(message -> System.out.println(GAVE_UP + message));
            flood.out.connect(peer);
            // The handler is kept out meanwhile, so that it is never this thread that runs out of room.
            synchronized (flood) {
                for (int i = 0; i < SEEDS; i++) {
                    flood.send(HOPS);
                }
            }
            System.in.readAllBytes();
            flood.finish();
        }
    }

    /** Ends this peer's stream, and waits for the end of the other's. */
    void finish() {
        stopped = true;
        synchronized (this) {
            out.end();
        }
        in.awaitEnd(PATIENCE);
    }

    private synchronized void answer(Wave wave) {
        if (wave.hopsLeft() == 0) {
            spent.incrementAndGet();
            return;
        }
        try {
            for (int i = 0; i < answers && !stopped; i++) {
                send(wave.hopsLeft() - 1);
            }
        } catch (DeadlineException e) {
            stopped = true;
            gaveUp.complete(e.getMessage());
        }
    }

    private void send(int hopsLeft) {
        try (Block body = manager.allocate(BYTES)) {
            out.submit(new Wave(hopsLeft, body));
        }
    }
}
