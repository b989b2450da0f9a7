package io.tidegate.fabric.ring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.fabric.provider.LaneHost;
import io.tidegate.spi.Frames;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RingTest implements LaneHost {
    private static final int LONGEST = 248;

    private final Semaphore readerBell = new Semaphore(0);
    private final Semaphore writerBell = new Semaphore(0);
    private final Ring ring = new Ring(ByteBuffer.allocateDirect(Ring.size(0, LONGEST)));
    private final RoomWatch watch = new RoomWatch(ring);
    private final RingWriter writer = new RingWriter(ring, watch, readerBell::release);
    private final RingReader reader = new RingReader(ring, this);
    private int written;
    private int read;

    @Test
    void framesOfEveryLengthSurviveManyLapsAndAbandonedClaims() throws IOException {
        Random random = new Random(1);
        while (written < 50_000) {
            if (random.nextInt(8) == 0) {
                scribble();
            }
            if (!write(Frames.HEADER + random.nextInt(LONGEST - Frames.HEADER + 1)) || random.nextInt(9) == 0) {
                reader.poll();
            }
        }
        reader.drain();
        assertThat(read).isEqualTo(written);
        assertThat(reader.poll()).isFalse();
    }

    @Test
    void theDoorbellRingsOncePerSleepAndNeverForAnAwakeReader() throws IOException {
        write(8);
        assertThat(reader.prepareToSleep()).isFalse();
        reader.awake();
        write(8);
        assertThat(readerBell.availablePermits()).isZero();
        reader.drain();
        assertThat(reader.prepareToSleep()).isTrue();
        write(8);
        write(8);
        assertThat(readerBell.availablePermits()).isOne();
    }

    @Test
    void aWriterThatFoundNoRoomIsToldOnceWhenThereIsSome() throws IOException {
        for (int i = 0; i < 1000 && write(64); i++) {
            assertThat(watch.poll()).isFalse();
        }
        assertThat(watch.poll()).isFalse();
        assertThat(watch.prepareToSleep()).isTrue();
        reader.drain();
        assertThat(writerBell.availablePermits()).isOne();
        assertThat(watch.poll()).isTrue();
        assertThat(watch.poll()).isFalse();
        assertThat(write(LONGEST)).isTrue();
    }

    @Test
    void noWakeUpIsLostWhenBothEndsSleepAtEveryChance() throws Exception {
        int count = 100_000;
        FutureTask<Void> writing = new FutureTask<>(() -> {
            Random random = new Random(2);
            while (written < count) {
                if (!write(Frames.HEADER + random.nextInt(100))) {
                    while (!watch.poll()) {
                        sleepIf(watch.prepareToSleep(), writerBell);
                        watch.awake();
                    }
                }
            }
            return null;
        });
        new Thread(writing).start();
        while (read < count) {
            if (!reader.poll()) {
                sleepIf(reader.prepareToSleep(), readerBell);
                reader.awake();
            }
        }
        writing.get(30, TimeUnit.SECONDS);
        assertThat(read).isEqualTo(count);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 7, 1016, 0xFF_FFFF})
    void anImpossibleLengthIsReportedAfterTheFramesBeforeIt(int length) throws IOException {
        write(16);
        ring.frames().putLong(16, Frames.header(length, 1, 0, 0));
        assertThatThrownBy(reader::drain).hasMessageContaining("claims " + length + " bytes");
        assertThat(read).isOne();
    }

    @Test
    void aWrapThatLeadsToItselfIsReported() {
        ring.frames().putLong(0, Ring.WRAP);
        assertThatThrownBy(reader::poll).hasMessageContaining("corrupt");
    }

    @ParameterizedTest
    @ValueSource(longs = {8, -3, -1024, Long.MIN_VALUE, Long.MAX_VALUE})
    void anImpossibleReadPositionIsReported(long position) {
        ring.publishReadPosition(position);
        assertThatThrownBy(() -> writer.claim(8)).hasMessageContaining("corrupt");
    }

    private static void sleepIf(boolean maySleep, Semaphore bell) throws InterruptedException {
        if (maySleep) {
            assertThat(bell.tryAcquire(20, TimeUnit.SECONDS)).as("woken").isTrue();
        }
    }

    private boolean write(int length) throws IOException {
        ByteBuffer room = writer.claim(Frames.padded(length));
        if (room == null) {
            return false;
        }
        for (int i = Frames.HEADER; i < length; i++) {
            room.put(room.position() + i, (byte) (written + i));
        }
        writer.commit(Frames.header(length, 1, 0, written++));
        return true;
    }

    private void scribble() throws IOException {
        ByteBuffer room = writer.claim(Frames.HEADER);
        for (int i = Frames.HEADER; room != null && i < room.remaining(); i++) {
            room.put(room.position() + i, (byte) -1);
        }
    }

    @Override
    public void receive(ByteBuffer frames, int from, int to) {
        for (int at = from; at < to; read++) {
            long header = frames.getLong(at);
            boolean intact = Frames.channel(header) == read;
            for (int i = Frames.HEADER; i < Frames.length(header); i++) {
                intact &= frames.get(at + i) == (byte) (read + i);
            }
            assertThat(intact).as("frame %d is intact", read).isTrue();
            at += Frames.padded(Frames.length(header));
        }
    }

    @Override
    public void ringDoorbell() {
        writerBell.release();
    }

    @Override
    public void send(int type, ByteBuffer payload) {}

    @Override
    public boolean inLoop() {
        return true;
    }

    @Override
    public void requestFlush() {}

    @Override
    public void writable() {}

    @Override
    public void fail(String reason) {}
}
