package io.tidegate.internal.loop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tidegate.ClosedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LoopTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final List<Throwable> faults = new CopyOnWriteArrayList<>();
    private Loop loop;

    private void start(Idle idle) {
        loop = new Loop(idle, faults::add);
        loop.start();
    }

    @AfterEach
    void stop() {
        loop.stop(PATIENCE);
    }

    @ParameterizedTest
    @EnumSource(Idle.class)
    void jobsRunOneAtATimeAndWakeTheirWaitersWhoeverDrives(Idle idle) {
        start(idle);
        int rounds = 300;
        long[] unguarded = {0};
        Runnable client = () -> {
            var answered = new Signal();
            var job = new Job(() -> {
                assertThat(loop.inLoop()).isTrue();
                unguarded[0]++;
                answered.raise();
            });
            for (int i = 0; i < rounds; i++) {
                long seen = answered.epoch();
                loop.schedule(job);
                Deadline deadline = Deadline.after(PATIENCE);
                while (answered.epoch() == seen) {
                    assertThat(loop.await(answered, seen, deadline, false)).isTrue();
                }
            }
        };
        Stream.generate(() -> CompletableFuture.runAsync(client, work -> new Thread(work).start()))
                .limit(3)
                .toList()
                .forEach(CompletableFuture::join);
        loop.call(() -> assertThat(unguarded[0]).isEqualTo(3L * rounds));
        assertThat(faults).isEmpty();
    }

    @Test
    void theNetworkThreadTakesOverFromAGuestThatNeverComesBack() {
        start(Idle.SPIN);
        var signal = new Signal();
        var fired = new AtomicBoolean();
        Thread guest = Thread.currentThread();
        Timer timer = loop.timer(() -> fired.set(true));
        loop.call(() -> loop.add(new PollSource() {
            @Override
            public boolean poll() {
                if (Thread.currentThread() == guest) {
                    timer.set(20_000_000);
                    signal.raise();
                }
                return false;
            }

            @Override
            public long prepareToSleep() {
                return Long.MAX_VALUE;
            }
        }));
        // A guest is turned away while the network thread is off its core.
        await().atMost(PATIENCE).pollInSameThread().until(() -> loop.drive(signal, 0, PATIENCE.toNanos()));
        await().atMost(PATIENCE).untilTrue(fired);
    }

    @Test
    void timersFireInOrderAndNotOnceCancelled() {
        start(Idle.ADAPTIVE);
        List<Long> fired = new CopyOnWriteArrayList<>();
        List<Timer> kept = new ArrayList<>();
        var random = new Random(1);
        loop.call(() -> {
            for (int i = 0; i < 200; i++) {
                Timer[] timer = new Timer[1];
                timer[0] = loop.timer(() -> fired.add(timer[0].due));
                timer[0].set(random.nextInt(30_000_000));
                kept.add(timer[0]);
            }
            for (int i = 0; i < 80; i++) {
                kept.remove(random.nextInt(kept.size())).cancel();
            }
        });
        List<Long> expected = kept.stream().map(timer -> timer.due).sorted().toList();
        await().atMost(PATIENCE).untilAsserted(() -> assertThat(fired).isEqualTo(expected));
    }

    @Test
    void aJobThatThrowsIsReportedAndTheLoopGoesOn() {
        start(Idle.ADAPTIVE);
        var fault = new IllegalStateException("broken");
        loop.execute(() -> {
            throw fault;
        });
        loop.call(() -> assertThat(faults).containsExactly(fault));
    }

    @Test
    void waitingInsideTheLoopIsRefused() {
        start(Idle.ADAPTIVE);
        assertThatThrownBy(() -> loop.call(() -> loop.checkMayWait("submit")))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("submit would have to wait");
    }

    @Test
    void onlyTheLoopMayTouchItsTimersAndSockets() {
        start(Idle.SLEEP);
        Timer timer = loop.timer(() -> {});

        assertThatThrownBy(() -> timer.set(1)).isInstanceOf(AssertionError.class);
        assertThatThrownBy(timer::cancel).isInstanceOf(AssertionError.class);
        assertThatThrownBy(loop::sockets).isInstanceOf(AssertionError.class);
    }

    @Test
    void aCallAfterTheLoopHasStoppedFails() {
        start(Idle.ADAPTIVE);
        loop.stop(PATIENCE);
        assertThatThrownBy(() -> loop.call(() -> {})).isInstanceOf(ClosedException.class);
    }
}
