package io.tidegate.internal.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.attr.AttrList;
import io.tidegate.internal.loop.Idle;
import io.tidegate.internal.loop.Loop;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class SendMemoryTest {
    @Test
    void aPeersWindowIsNoNewsOfRoomButAClosedBlockIs() {
        var loop = new Loop(Idle.SLEEP, fault -> {});
        loop.start();
        var memory = new SendMemory(loop, null, AttrList.parse("memory.send=64KiB"), List.of());
        try {
            var block = memory.allocate(64 * 1024);
            var told = new AtomicInteger();
            long full = memory.epoch();

            memory.windowChanged();
            memory.afterRelease(full, told::incrementAndGet);
            loop.call(() -> {});
            assertThat(told).hasValue(0);

            block.close();
            loop.call(() -> {});
            assertThat(told).hasValue(1);
        } finally {
            memory.close();
            loop.stop(Duration.ofSeconds(30));
        }
    }
}
