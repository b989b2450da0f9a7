package io.tidegate.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.internal.loop.Deadline;
import io.tidegate.spi.Frames;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class FrameQueueTest {
    private static final int FRAMES = 100_000;

    private static int length(int frame) {
        return frame % 5000 == 0 ? 300_001 : EventFrame.FIXED + frame % 301;
    }

    @Test
    void framesOfEverySizeCrossBetweenThreadsWholeAndInOrder() {
        var queue = new FrameQueue(new PagePool());
        var writer = CompletableFuture.runAsync(() -> {
            ByteBuffer frame = ByteBuffer.allocateDirect(1 << 19).order(ByteOrder.LITTLE_ENDIAN);
            for (int i = 0; i < FRAMES; i++) {
                frame.putLong(0, Frames.header(length(i), FrameType.EVENT, 0, 0));
                frame.putLong(8, i).put(length(i) - 1, (byte) i);
                queue.append(frame, 0, Frames.padded(length(i)));
            }
        });
        Deadline deadline = Deadline.after(Duration.ofSeconds(60));
        for (int i = 0; i < FRAMES; i++) {
            long header = queue.peek();
            while (header == 0 && deadline.remaining() > 0) {
                header = queue.peek();
            }
            assertThat(Frames.length(header)).isEqualTo(length(i));
            assertThat(queue.buffer().getLong(queue.position() + 8)).isEqualTo(i);
            assertThat(queue.buffer().get(queue.position() + length(i) - 1)).isEqualTo((byte) i);
            queue.remove(header);
        }
        writer.join();
        assertThat(queue.peek()).isZero();
    }
}
