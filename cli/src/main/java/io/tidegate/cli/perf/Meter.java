package io.tidegate.cli.perf;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.attr.Units;
import io.tidegate.cli.base.Checksum;
import io.tidegate.cli.perf.Traffic.Large;
import io.tidegate.cli.perf.Traffic.Small;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;

/** The dialling end, which sends and keeps the time. It belongs to the main thread. */
final class Meter {
    private static final int EVENTS_PER_CLOCK_READ = 1024;
    private static final int BLOCKS_IN_FLIGHT = 4;

    /** More than are in flight, so that a buffer of the receiver's seldom holds the right bytes from its last use. */
    private static final int DISTINCT_BLOCKS = 7;

    private final ConnectionManager manager;
    private final Contact echo;
    private final Duration duration;
    private final Publication<Small> pings;
    private final Publication<Small> events;
    private final Publication<Large> blocks;
    private long eventsSent;
    private long blocksSent;

    /** How many events were handled, and in how long. */
    record Rate(long count, long nanos) {
        double perSecond() {
            return count * 1e9 / nanos;
        }
    }

    /** The outcome. There is one only if every check passed. */
    record Results(String peer, String transport, Latency latency, Rate events, Rate blocks) {}

    Meter(ConnectionManager manager, Contact echo, Duration duration) {
        this.manager = manager;
        this.echo = echo;
        this.duration = duration;
        pings = manager.publish(Traffic.PINGS, Small.class);
        events = manager.publish(Traffic.EVENTS, Small.class);
        blocks = manager.publish(Traffic.BLOCKS, Large.class);
    }

    Results measure() throws InterruptedException {
        var connection = pings.connect(echo);
        events.connect(echo);
        blocks.connect(echo);
        Latency latency = roundTrips();
        pings.end();
        Rate eventRate = warmedUp(events, this::sendEvents, EVENTS_PER_CLOCK_READ);
        events.end();
        Rate blockRate = blockRate();
        blocks.end();
        return new Results(connection.peer().name(), connection.transport(), latency, eventRate, blockRate);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Its failure is passed on to the one that is waited for.
    private Latency roundTrips() throws InterruptedException {
        // This part comes first, so the JIT has the most to do in it.
        var trips = new RoundTrips(pings, duration.multipliedBy(2), duration);
        try (Subscription<Small> echoes =
                manager.subscribe(Traffic.ECHOES, Small.class).from(echo).inline(trips::returned)) {
            echoes.whenEnded().exceptionally(failure -> {
                trips.fail(failure);
                return null;
            });
            return trips.measure();
        }
    }

    private long sendEvents() {
        long last = 0;
        for (int i = 0; i < EVENTS_PER_CLOCK_READ; i++) {
            last = events.submit(Small.of(eventsSent++));
        }
        return last;
    }

    private Rate blockRate() {
        List<Large> stock = new ArrayList<>();
        try {
            var random = new SplittableRandom();
            byte[] noise = new byte[Traffic.BLOCK_BYTES];
            while (stock.size() < DISTINCT_BLOCKS) {
                Block block = manager.allocate(noise.length, Duration.ZERO);
                random.nextBytes(noise);
                block.put(0, noise);
                stock.add(new Large(0, Checksum.of(block), block));
            }
            return warmedUp(blocks, () -> sendBlock(stock), 1);
        } finally {
            stock.forEach(large -> large.bytes().close());
        }
    }

    private long sendBlock(List<Large> stock) {
        Large next = stock.get((int) (blocksSent % stock.size()));
        long sequence = blocks.submit(new Large(blocksSent++, next.checksum(), next.bytes()));
        if (blocksSent >= BLOCKS_IN_FLIGHT) {
            blocks.awaitHandled(sequence - BLOCKS_IN_FLIGHT + 1, Units.FOREVER);
        }
        return sequence;
    }

    private Rate warmedUp(Publication<?> stream, LongSupplier send, int eventsPerCall) {
        time(stream, send, eventsPerCall, duration);
        return time(stream, send, eventsPerCall, duration);
    }

    /** The clock stops once the other end has checked the last event, whose sequence {@code send} returns. */
    private static Rate time(Publication<?> stream, LongSupplier send, int eventsPerCall, Duration length) {
        long start = System.nanoTime();
        long count = 0;
        long last;
        do {
            last = send.getAsLong();
            count += eventsPerCall;
        } while (System.nanoTime() - start < length.toNanos());
        stream.awaitHandled(last, Units.FOREVER);
        return new Rate(count, System.nanoTime() - start);
    }
}
