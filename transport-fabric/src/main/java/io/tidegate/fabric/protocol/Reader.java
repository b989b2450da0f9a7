package io.tidegate.fabric.protocol;

import io.tidegate.fabric.protocol.Request.Span;
import io.tidegate.fabric.provider.Guard;
import io.tidegate.fabric.provider.Lane;
import io.tidegate.fabric.provider.Provider;
import io.tidegate.fabric.provider.Read;
import io.tidegate.spi.Chunk;
import io.tidegate.spi.Segment;
import io.tidegate.spi.Slab;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One link's reads in flight: it cuts chunks into reads, and decides when a pull is over. It belongs to the pull
 * thread, but for {@link #close}.
 */
final class Reader {
    final Provider provider;

    private final Lane lane;
    private final PullThread thread;
    private final Set<Flight> flights = new HashSet<>();
    private final Slab guardCopy =
            new Slab(ByteBuffer.allocateDirect(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN));

    /** Pulls whose bytes have all arrived. They share {@code guardCopy}, so only the first is being confirmed. */
    private final ArrayDeque<Inbound> unconfirmed = new ArrayDeque<>();

    private volatile boolean closed;

    /** A chunk and its reads. */
    private static final class Flight {
        final Chunk chunk;
        final Inbound inbound;
        int reads;

        Flight(Chunk chunk, Inbound inbound) {
            this.chunk = chunk;
            this.inbound = inbound;
        }
    }

    private record Posted(long address, long key, Segment target, PullThread thread, Consumer<@Nullable String> then)
            implements Read {
        @Override
        public void complete(@Nullable String failure) {
            thread.execute(() -> then.accept(failure));
        }
    }

    Reader(Provider provider, Lane lane, PullThread thread) {
        this.provider = provider;
        this.lane = lane;
        this.thread = thread;
    }

    boolean isBusy() {
        return !flights.isEmpty() || !unconfirmed.isEmpty();
    }

    void start(Chunk chunk, Inbound inbound) {
        if (closed || inbound.failure() != null) {
            chunk.done();
            return;
        }
        Flight flight = new Flight(chunk, inbound);
        flights.add(flight);
        inbound.inFlight++;
        long end = chunk.offset() + chunk.length();
        for (long offset = chunk.offset(); offset < end; ) {
            Span source = inbound.sourceAt(offset);
            Segment target = chunk.target().run(offset, Math.min(source.length(), end - offset));
            flight.reads++;
            lane.read(new Posted(source.address(), source.key(), target, thread, failure -> landed(flight, failure)));
            offset += target.length();
        }
    }

    /** Hands a pull to the loop, if it is whole or has failed, and nothing of it is in flight. */
    void settle(Inbound inbound) {
        if (!inbound.settled
                && inbound.inFlight == 0
                && (inbound.arrived == inbound.length || inbound.failure() != null)) {
            inbound.settled = true;
            thread.finished(inbound);
        }
    }

    /** Gives up the reads in flight, which a dead peer would never complete. From the loop. */
    void close() {
        closed = true;
        guardCopy.retire();
        thread.execute(this::abandon);
    }

    void abandon() {
        flights.forEach(flight -> flight.chunk.done());
        flights.clear();
        unconfirmed.clear();
    }

    private void landed(Flight flight, @Nullable String failure) {
        if (closed) {
            return;
        }
        Inbound inbound = flight.inbound;
        if (failure != null) {
            inbound.fail(failure);
        }
        if (--flight.reads > 0) {
            return;
        }
        flights.remove(flight);
        inbound.arrived += flight.chunk.length();
        flight.chunk.done();
        if (inbound.arrived == inbound.length && !lane.guard().equals(Guard.NONE) && inbound.failure() == null) {
            unconfirmed.add(inbound);
            if (unconfirmed.size() == 1) {
                confirm(inbound);
            }
        } else {
            inbound.inFlight--;
            settle(inbound);
        }
    }

    private void confirm(Inbound inbound) {
        guardCopy.buffer().putLong(0, ~inbound.guard.value());
        Segment target = new Segment(guardCopy, 0, Long.BYTES);
        lane.read(new Posted(inbound.guard.address(), inbound.guard.key(), target, thread, this::confirmed));
    }

    private void confirmed(@Nullable String failure) {
        if (closed) {
            return;
        }
        Inbound inbound = unconfirmed.remove();
        if (failure != null) {
            inbound.fail(failure);
        } else if (guardCopy.buffer().getLong(0) != inbound.guard.value()) {
            inbound.fail(Read.SENDER_GONE);
        }
        inbound.inFlight--;
        settle(inbound);
        if (!unconfirmed.isEmpty()) {
            confirm(unconfirmed.element());
        }
    }
}
