package io.tidegate.fabric.libfabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.sun.management.ThreadMXBean;
import io.tidegate.attr.AttrList;
import io.tidegate.fabric.libfabric.Rig.Pair;
import io.tidegate.fabric.provider.LaneSetup;
import io.tidegate.fabric.testing.NeedsLibfabric;
import io.tidegate.spi.Frames;
import java.lang.management.ManagementFactory;
import java.util.OptionalInt;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;

@NeedsLibfabric
class MessagesTest {
    private final Rig rig = new Rig();

    @AfterEach
    void close() {
        rig.close();
    }

    @OnEachProvider
    void framesOfEverySizeArriveWholeAndInOrderBothWays(String name) throws Exception {
        Pair pair = rig.connect(name);
        int longest = Frames.longest(pair.near().lane.piggybackLimit());
        var random = new Random(7);
        for (int length : new int[] {8, 9, 48, 49, 112, 113, 4080, 4081, 8160, 16368, 16369, longest}) {
            rig.send(pair.near(), length);
        }
        for (int i = 0; i < 3000; i++) {
            rig.send(pair.near(), 8 + random.nextInt(i % 10 == 0 ? longest - 8 : 200));
            rig.send(pair.far(), 8 + random.nextInt(i % 7 == 0 ? longest - 8 : 200));
        }

        rig.deliver(pair.near(), pair.far());
        rig.deliver(pair.far(), pair.near());
        assertThat(pair.far().frames).isEqualTo(3012);
    }

    @OnEachProvider
    void aFrameLongerThanTheSendRingIsCarried(String name) throws Exception {
        rig.piggybackLimit = OptionalInt.of(1 << 20);
        Pair pair = rig.connect(name);
        rig.send(pair.near(), Frames.longest(1 << 20));
        rig.send(pair.near(), 16);

        rig.deliver(pair.near(), pair.far());
        assertThat(pair.far().frames).isEqualTo(2);
    }

    @OnEachProvider
    void aBurstSharesMessagesAndAnAnswerNeedsNoFlush(String name) throws Exception {
        Pair pair = rig.connect(name);
        for (int i = 0; i < 20_000; i++) {
            rig.send(pair.near(), 16);
        }
        rig.deliver(pair.near(), pair.far());
        assertThat(pair.far().messages).isLessThan(10_000);

        for (int i = 0; i < 100; i++) {
            pair.far().offer(16);
            assertThat(pair.far().flushRequested).isFalse();
            rig.deliver(pair.far(), pair.near());
            pair.near().offer(16);
            assertThat(pair.near().flushRequested).isFalse();
            rig.deliver(pair.near(), pair.far());
        }
    }

    @OnEachProvider
    void roundTripsMakeNoGarbage(String name) throws Exception {
        Pair pair = rig.connect(name);
        var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        roundTrips(pair, 1000);

        long before = threads.getCurrentThreadAllocatedBytes();
        roundTrips(pair, 10_000);
        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(10_000);
    }

    private void roundTrips(Pair pair, int count) {
        long deadline = System.nanoTime() + 60_000_000_000L;
        for (int i = 0; i < 2 * count; i++) {
            End from = i % 2 == 0 ? pair.near() : pair.far();
            End to = i % 2 == 0 ? pair.far() : pair.near();
            from.offer(72);
            while (to.frames != from.sent) {
                rig.turn();
                if (System.nanoTime() - deadline > 0) {
                    throw new AssertionError("frame " + i + " did not arrive");
                }
            }
        }
    }

    @OnEachProvider
    void messagesThatComeBeforeTheLaneStartsAreKept(String name) throws Exception {
        OfiProvider near = rig.provider(name);
        OfiProvider far = rig.provider(name);
        byte[] secret = rig.secret();
        LaneSetup dialler = rig.prepare(near, true, secret);
        LaneSetup listener = rig.prepare(far, false, secret);
        listener.attach(dialler.offer());
        dialler.attach(listener.offer());
        End early = rig.start(dialler);
        for (int i = 0; i < 300; i++) {
            rig.send(early, 20_000);
        }

        End late = rig.start(listener);
        rig.send(early, 16);
        rig.deliver(early, late);
        assertThat(late.frames).isEqualTo(301);
    }

    @OnEachProvider
    void aLaneWithAnotherSecretCannotInjectFrames(String name) throws Exception {
        OfiProvider near = rig.provider(name);
        OfiProvider far = rig.provider(name);
        byte[] secret = rig.secret();
        LaneSetup dialler = rig.prepare(near, true, secret);
        LaneSetup listener = rig.prepare(far, false, secret);
        LaneSetup stranger = rig.prepare(near, true, rig.secret());
        listener.attach(dialler.offer());
        dialler.attach(listener.offer());
        stranger.attach(listener.offer());
        End target = rig.start(listener);
        End wrong = rig.start(stranger);
        for (int i = 0; i < 100; i++) {
            rig.send(wrong, 10_000);
        }

        End peer = rig.start(dialler);
        rig.send(peer, 16);
        rig.deliver(peer, target);
        assertThat(target.messages).isEqualTo(1);
    }

    @OnEachProvider
    void aStoppedPeerHoldsUpNobodyElseAndLosesNothing(String name) throws Exception {
        OfiProvider hub = rig.provider(name);
        OfiProvider stopped = rig.provider(name);
        Pair slow = rig.connect(hub, stopped);
        Pair quick = rig.connect(hub, rig.provider(name));
        rig.send(slow.near(), 16);
        rig.deliver(slow.near(), slow.far());
        rig.running.remove(stopped);
        rig.until(() -> !slow.near().offer(3000));

        for (int i = 0; i < 2000; i++) {
            rig.send(quick.near(), 3000);
            slow.near().offer(3000);
        }
        rig.deliver(quick.near(), quick.far());
        rig.until(() -> {
            slow.near().offer(3000);
            long sleep = hub.prepareToSleep();
            hub.awake();
            return sleep > 5_000_000 || name.equals("shm") && sleep > 0;
        });

        int told = slow.near().writables;
        rig.until(() -> !slow.near().offer(3000));
        rig.running.add(stopped);
        rig.deliver(slow.near(), slow.far());
        assertThat(slow.near().writables).isGreaterThan(told);
        assertThat(slow.near().failure).isNull();
    }

    @OnEachProvider
    void aPeerThatNeverTakesAMessageEndsTheConnection(String name) throws Exception {
        rig.settings = AttrList.parse("peer-timeout=50ms");
        OfiProvider stopped = rig.provider(name);
        Pair pair = rig.connect(rig.provider(name), stopped);
        rig.running.remove(stopped);

        rig.until(() -> !pair.near().offer(3000) && pair.near().failure != null);
        assertThat(pair.near().failure).contains(name, "has taken no message", "150 ms");
    }

    @OnEachProvider
    void committedFramesOutliveTheirLaneAndThenAllIsFreed(String name) throws Exception {
        OfiProvider near = rig.provider(name);
        OfiProvider far = rig.provider(name);
        for (int round = 0; round < 2; round++) {
            Pair pair = rig.connect(near, far);
            rig.send(pair.near(), 16);
            rig.deliver(pair.near(), pair.far());
            for (int i = 0; i < 500; i++) {
                rig.send(pair.near(), 100);
            }
            rig.close(pair.near());
            rig.deliver(pair.near(), pair.far());
            rig.close(pair.far());

            AddressBook nearBook = Rig.port(near).addresses();
            AddressBook farBook = Rig.port(far).addresses();
            rig.until(() -> nearBook.size() + farBook.size() == 0);
            assertThat(pair.far().frames).isEqualTo(501);
        }
    }

    @OnEachProvider
    void aPeerThatOneEndHasForgottenCanConnectAgain(String name) throws Exception {
        OfiProvider near = rig.provider(name);
        OfiProvider far = rig.provider(name);
        Pair first = rig.connect(near, far);
        roundTrips(first, 2);
        rig.close(first.near());
        AddressBook book = Rig.port(near).addresses();
        rig.until(() -> book.size() == 0);
        roundTrips(rig.connect(near, rig.provider(name)), 2);

        Pair second = rig.connect(near, far);
        rig.send(second.far(), 16);
        rig.deliver(second.far(), second.near());
        roundTrips(second, 2);
        assertThat(second.near().frames).isEqualTo(3);
    }

    @OnEachProvider
    void aManagerCanReachItself(String name) throws Exception {
        OfiProvider only = rig.provider(name);
        Pair pair = rig.connect(only, only);

        roundTrips(pair, 10);
        assertThat(pair.near().frames).isEqualTo(10);
    }

    @OnEachProvider
    void anEndpointThatClosesUnderALaneFailsIt(String name) throws Exception {
        OfiProvider near = rig.provider(name);
        Pair pair = rig.connect(near, rig.provider(name));
        Rig.port(near).close("the JVM is exiting");

        assertThat(pair.near().failure).contains("the JVM is exiting");
        assertThat(near.poll()).isFalse();
        pair.near().lane.writer().claim(16);
        assertThatIOException().isThrownBy(() -> pair.near().lane.writer().commit(Frames.header(16, 1, 0, 0)));
    }
}
