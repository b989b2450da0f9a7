package io.tidegate.internal.channel.send;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.internal.loop.ManualLoop;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SendMemoryTest {
    private final ManualLoop loop = new ManualLoop();
    private final SendMemory memory = new SendMemory(loop, Runnable::run, 64 * 1024, List.of());

    @AfterEach
    void close() {
        memory.close();
    }

    @Test
    void aPeersWindowIsNoNewsOfRoomButAClosedBlockIs() {
        var block = memory.tryAllocate(64 * 1024);
        var told = new AtomicInteger();
        long full = memory.epoch();
        memory.changed.raise();
        memory.afterRelease(full, told::incrementAndGet);
        loop.turn();
        assertThat(told).hasValue(0);

        block.close();
        loop.turn();
        assertThat(told).hasValue(1);
    }

    @Test
    void whatOnlyAWithdrawnOfferHoldsDoesNotCountUntilItIsFreed() {
        LargeEvent event;
        try (var block = memory.tryAllocate(64 * 1024)) {
            event = new LargeEvent(null, 0, List.of(block));
        }
        event.move(null, LargeEvent.Hold.WITHDRAWN);
        assertThat(memory.tryAllocate(1)).isNull();

        event.release();
        try (var second = memory.tryAllocate(64 * 1024)) {
            assertThat(second).isNotNull();
            assertThat(memory.tryAllocate(1)).isNull();
            event.move(LargeEvent.Hold.WITHDRAWN, null);
            assertThat(memory.tryAllocate(1)).isNull();
        }
        assertThat(memory.pool().reserved()).isZero();
    }
}
