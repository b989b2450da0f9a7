package io.tidegate.datagram.protocol;

import static io.tidegate.datagram.protocol.Network.MS;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GroupTest {
    private static final int BYTES = 6 << 20;

    private Network network = new Network(1);
    private final List<Subscriber> subscribers = new ArrayList<>();
    private long multicastBytes;
    private final Group group = new Group(
            new Network.Sink((body, number) -> {
                multicastBytes += body.length;
                subscribers.forEach(subscriber -> subscriber.air.carry(number, body, subscriber::hear));
            }),
            () -> network.at(network.now, network::transmitAll));

    private final class Subscriber {
        final Network.Way air = network.new Way();
        final Network.End end = network.connect(network.new Way(), network.new Way());
        final GroupCache cache = new GroupCache(7);
        int fallbacks;

        Subscriber(boolean lossless) {
            end.member = group.join(7, lossless, Network.BODY, 1 << 20, () -> fallbacks++, network.now);
            end.session.add(end.member);
            end.peer.session.add(cache);
            subscribers.add(this);
        }

        void hear(long number, ByteBuffer body) throws ProtocolException {
            if (cache.receive(body)) {
                end.peer.session.report(cache, network.now);
                end.peer.transmit();
            }
        }
    }

    @Test
    void eightSubscribersCostLittleMoreThanOne() {
        join(8);
        deliver();

        assertThat(sentBytes()).isBetween((long) BYTES, (long) (1.1 * BYTES));
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6})
    void eachSubscriberRepairsItsOwnLosses(long seed) {
        network = new Network(seed);
        join(3);
        for (Subscriber subscriber : subscribers.subList(1, 3)) {
            for (Network.Way way : List.of(subscriber.air, subscriber.end.way, subscriber.end.peer.way)) {
                way.loss = network.random.nextDouble(0.1);
                way.repeats = network.random.nextDouble(0.1);
                way.jitter = network.random.nextLong(MS);
            }
        }
        deliver();

        assertThat(subscribers.get(1).air.dropped).isPositive();
        assertThat(subscribers.get(0).end.way.bytes).isLessThan(BYTES / 20);
    }

    @Test
    void oneThatHearsNothingIsToldOfOnceAndServedByUnicast() {
        join(2);
        Subscriber deaf = new Subscriber(true);
        deaf.air.loss = 1;
        deliver();
        network.runFor(5000 * MS);

        assertThat(subscribers).extracting(subscriber -> subscriber.fallbacks).containsExactly(0, 0, 1);
        assertThat(deaf.end.way.bytes).isGreaterThan(BYTES);
        assertThat(sentBytes()).isLessThan((long) (2.2 * BYTES));
    }

    @Test
    void oneThatStopsHearingFallsBackAndComesBack() {
        join(2);
        Subscriber second = subscribers.get(1);
        network.at(network.now + MS, () -> second.air.loss = 1);
        deliver();
        network.runFor(2000 * MS);
        assertThat(second.fallbacks).isOne();

        second.air.loss = 0;
        network.runFor(2000 * MS);
        long before = second.end.way.bytes;
        deliver();

        assertThat(second.end.way.bytes - before).isLessThan(BYTES / 20);
    }

    @Test
    void aSlowSteadyStreamIsNotTakenForSilence() {
        join(1);
        for (int i = 0; i < 1000; i++) {
            subscribers.get(0).end.goal += 64;
            network.runFor(3 * MS);
        }

        assertThat(subscribers.get(0).fallbacks).isZero();
    }

    @Test
    void aStuckLossySubscriberHoldsNobodyBack() {
        join(1);
        Subscriber stuck = new Subscriber(false);
        network.runFor(50 * MS);
        stuck.air.loss = stuck.end.way.loss = 1;
        subscribers.forEach(subscriber -> subscriber.end.goal = BYTES);

        network.runUntil(subscribers.get(0).end::isDelivered, Group.STALL_NANOS / 2);

        assertThat(stuck.end.peer.read).isZero();
    }

    private void join(int count) {
        for (int i = 0; i < count; i++) {
            new Subscriber(true);
        }
        tick();
        network.runFor(50 * MS);
    }

    private void tick() {
        group.tick(network.now);
        network.at(network.now + 5 * MS, this::tick);
    }

    private void deliver() {
        subscribers.forEach(subscriber -> subscriber.end.goal += BYTES);
        network.runUntil(() -> subscribers.stream().allMatch(subscriber -> subscriber.end.isDelivered()), 120_000 * MS);
    }

    private long sentBytes() {
        return multicastBytes
                + subscribers.stream()
                        .mapToLong(subscriber -> subscriber.end.way.bytes)
                        .sum();
    }
}
