package io.tidegate.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StalePagesTest {
    private static final int LENGTH = 50_001;
    private static final byte OLD = 0x55;

    @AutoClose
    private final BlockPool pool = new BlockPool("memory.send", Long.MAX_VALUE, true, List.of(), () -> {});

    enum Look {
        GET,
        NUMBERS,
        VIEWS,
        CHANNEL,
        SUBMITTED
    }

    @ParameterizedTest
    @EnumSource
    void whateverWasWrittenTheRestIsZeros(Look look) throws IOException {
        var random = new Random(1);
        for (int round = 0; round < 60; round++) {
            try (PooledBlock block = recycled()) {
                byte[] expected = new byte[LENGTH];
                for (int writes = round % 5; writes > 0; writes--) {
                    byte[] part = new byte[random.nextInt(random.nextBoolean() ? 10 : 15_000)];
                    random.nextBytes(part);
                    int at = random.nextInt(4) == 0 ? 0 : random.nextInt(LENGTH - part.length + 1);
                    System.arraycopy(part, 0, expected, at, part.length);
                    if (at == 0) {
                        block.readFrom(Channels.newChannel(new ByteArrayInputStream(part)));
                    } else if (part.length < 10) {
                        IntStream.range(0, part.length).forEach(i -> block.putByte(at + i, part[i]));
                    } else {
                        block.put(at, part);
                    }
                }
                assertThat(see(block, look)).isEqualTo(expected);
            }
        }
    }

    @Test
    void aReadThatFailsLeavesZerosAfterWhatItBrought() throws IOException {
        InputStream broken = InputStream.nullInputStream();
        broken.close();
        var source = Channels.newChannel(new SequenceInputStream(new ByteArrayInputStream(new byte[] {1}), broken));
        try (PooledBlock block = recycled()) {
            assertThatThrownBy(() -> block.readFrom(source)).isInstanceOf(IOException.class);
            assertThat(Arrays.copyOfRange(see(block, Look.GET), 1, LENGTH)).containsOnly(0);
        }
    }

    @Test
    void threadsThatShareAPageKeepEachOthersBytes() throws IOException {
        for (int round = 0; round < 20; round++) {
            try (PooledBlock block = recycled()) {
                byte[] expected = new byte[LENGTH];
                IntStream.range(0, LENGTH / 100).parallel().forEach(i -> {
                    expected[i * 100] = 1;
                    block.putByte(i * 100L, (byte) 1);
                });
                assertThat(see(block, Look.SUBMITTED)).isEqualTo(expected);
            }
        }
    }

    @Test
    void nothingIsClearedAheadOfAWriteOrForUnclearedViews() throws IOException {
        try (PooledBlock block = recycled()) {
            block.put(0, new byte[8192]);
            assertThat(Arrays.copyOfRange(raw(block), 8192, LENGTH)).containsOnly(OLD);
            block.unclearedBuffers()[0].put(LENGTH - 1, (byte) 1);
            assertThat(Arrays.copyOfRange(see(block, Look.SUBMITTED), 8192, LENGTH))
                    .containsOnly(OLD, 1);
        }
    }

    private PooledBlock recycled() {
        try (PooledBlock earlier = BlockPoolTest.allocate(pool, LENGTH)) {
            byte[] old = new byte[LENGTH];
            Arrays.fill(old, OLD);
            earlier.put(0, old);
        }
        PooledBlock block = BlockPoolTest.allocate(pool, LENGTH);
        assertThat(raw(block)[LENGTH - 1]).as("the earlier block's memory").isEqualTo(OLD);
        return block;
    }

    private static byte[] see(PooledBlock block, Look look) throws IOException {
        byte[] seen = new byte[LENGTH];
        switch (look) {
            case GET -> block.get(0, seen);
            case NUMBERS -> IntStream.range(0, LENGTH).forEach(i -> seen[i] = block.getByte(i));
            case VIEWS -> block.buffers()[0].get(seen);
            case CHANNEL -> {
                var out = new ByteArrayOutputStream();
                block.writeTo(Channels.newChannel(out));
                return out.toByteArray();
            }
            case SUBMITTED -> {
                block.seal();
                return raw(block);
            }
        }
        return seen;
    }

    /** Reads the memory as a transport does. */
    private static byte[] raw(PooledBlock block) {
        return ByteBuffer.allocate(LENGTH).put(block.segments().get(0).view()).array();
    }
}
