package io.tidegate.socket;

import static org.awaitility.Awaitility.await;

import io.tidegate.attr.AttrList;
import io.tidegate.spi.Acceptor;
import io.tidegate.spi.Body;
import io.tidegate.spi.Segment;
import io.tidegate.spi.Slab;
import io.tidegate.spi.Wire;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;

/** The two ends of a link over a real socket. */
final class LinkPair implements AutoCloseable {
    private static final Duration DEADLINE = Duration.ofSeconds(30);

    final LinkEnd sender;
    final LinkEnd receiver;

    LinkPair() throws IOException {
        this("", SocketCarrier.DEFAULT_PIGGYBACK_LIMIT);
    }

    LinkPair(String address, int piggybackLimit) throws IOException {
        SocketConnector connector = new SocketConnector();
        try (Acceptor acceptor = connector.listen(address, AttrList.empty())) {
            Wire dialled = connector.dial(acceptor.addresses().get(0), AttrList.empty());
            receiver = new LinkEnd(connect(dialled, acceptor), piggybackLimit);
            sender = new LinkEnd(dialled, piggybackLimit);
        }
    }

    /** Completes a dial, and returns the accepted end. */
    static Wire connect(Wire dialled, Acceptor acceptor) {
        soon(dialled::finishConnect, true);
        return await().pollInSameThread()
                .pollInterval(Duration.ofMillis(1))
                .atMost(DEADLINE)
                .until(acceptor::accept, Objects::nonNull);
    }

    static <T> void soon(Callable<T> value, T expected) {
        await().pollInSameThread()
                .pollInterval(Duration.ofMillis(1))
                .atMost(DEADLINE)
                .until(value, expected::equals);
    }

    /** Turns both loops until the condition holds. */
    void runUntil(BooleanSupplier condition) throws IOException {
        long deadline = System.nanoTime() + DEADLINE.toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                throw new AssertionError("the link did not get there within " + DEADLINE);
            }
            sender.turn();
            receiver.turn();
        }
    }

    LinkEnd.Pull offer(Body body) throws IOException {
        return sender.offer(body, receiver);
    }

    static byte[] random(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return bytes;
    }

    /** A body with these bytes, in segments of at most {@code segment}, none at the start of its slab. */
    static Body body(byte[] bytes, int segment) {
        List<Segment> segments = new ArrayList<>();
        for (int at = 0; at < bytes.length; at += segment) {
            int length = Math.min(segment, bytes.length - at);
            ByteBuffer memory = ByteBuffer.allocateDirect(length + 3).put(3, bytes, at, length);
            segments.add(new Segment(new Slab(memory), 3, length));
        }
        return new Body(segments);
    }

    static Body body(byte[] bytes) {
        return body(bytes, bytes.length);
    }

    static byte[] contents(Body body) {
        ByteBuffer all = ByteBuffer.allocate((int) body.length());
        body.segments().forEach(segment -> all.put(segment.view()));
        return all.array();
    }

    @Override
    public void close() throws IOException {
        sender.wire.close();
        receiver.wire.close();
    }
}
