package io.tidegate.internal.memory;

import static io.tidegate.internal.memory.BlockPoolTest.allocate;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Block;
import io.tidegate.ClosedException;
import io.tidegate.spi.Segment;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PooledBlockTest {
    @AutoClose
    private final BlockPool pool = new BlockPool("memory.send", Long.MAX_VALUE, true, List.of(), () -> {});

    @AutoClose
    private final PooledBlock block = allocate(pool, 40);

    @Test
    void everyKindOfArrayComesBackFromAnyOffset() {
        block.put(1, new short[] {-2});
        block.put(3, new int[] {0x04030201});
        block.put(7, new long[] {Long.MIN_VALUE});
        block.put(15, new float[] {1.5f});
        block.put(19, new double[] {Math.PI, Math.E});

        short[] shorts = new short[1];
        byte[] bytes = new byte[4];
        int[] ints = new int[1];
        long[] longs = new long[1];
        float[] floats = new float[1];
        double[] doubles = new double[2];
        block.get(1, shorts);
        block.get(3, bytes);
        block.get(3, ints);
        block.get(7, longs);
        block.get(15, floats);
        block.get(19, doubles);
        assertThat(shorts).containsExactly(-2);
        assertThat(bytes).containsExactly(1, 2, 3, 4);
        assertThat(ints).containsExactly(0x04030201);
        assertThat(longs).containsExactly(Long.MIN_VALUE);
        assertThat(floats).containsExactly(1.5f);
        assertThat(doubles).containsExactly(Math.PI, Math.E);
        assertThat(block.buffers()[0].getInt(3)).isEqualTo(0x04030201);
    }

    @ParameterizedTest
    @ValueSource(longs = {-1, 33, Long.MAX_VALUE, Long.MIN_VALUE})
    void anAccessOutsideTheBlockIsRefused(long offset) {
        assertThatThrownBy(() -> block.put(offset, new long[1]))
                .isInstanceOf(IndexOutOfBoundsException.class)
                .hasMessageContaining("a block of 40 bytes");
    }

    @Test
    void anEmptyBlockHasNoSegmentsAndOneView() {
        try (PooledBlock empty = allocate(pool, 0)) {
            empty.put(0, new byte[0]);
            assertThat(empty.segments()).isEmpty();
            assertThat(empty.buffers()).extracting(ByteBuffer::remaining).containsExactly(0);
        }
    }

    @Test
    void singleNumbersAreLaidOutAsArraysOfThemAre() {
        block.putByte(0, (byte) -1);
        block.putShort(1, (short) -2);
        block.putInt(3, 0x84030201);
        block.putLong(7, Long.MIN_VALUE + 5);
        block.putFloat(15, -1.5f);
        block.putDouble(32, -Math.PI);

        ByteBuffer view = block.buffers()[0];
        assertThat(block.getByte(0)).isEqualTo(view.get(0)).isEqualTo((byte) -1);
        assertThat(block.getShort(1)).isEqualTo(view.getShort(1)).isEqualTo((short) -2);
        assertThat(block.getInt(3)).isEqualTo(view.getInt(3)).isEqualTo(0x84030201);
        assertThat(block.getLong(7)).isEqualTo(view.getLong(7)).isEqualTo(Long.MIN_VALUE + 5);
        assertThat(block.getFloat(15)).isEqualTo(view.getFloat(15)).isEqualTo(-1.5f);
        assertThat(block.getDouble(32)).isEqualTo(view.getDouble(32)).isEqualTo(-Math.PI);
        assertThatThrownBy(() -> block.getLong(33)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> block.putByte(-1, (byte) 0)).isInstanceOf(IndexOutOfBoundsException.class);
        block.seal();
        assertThatIllegalStateException().isThrownBy(() -> block.putInt(0, 1));
    }

    @Test
    void aRangeOfEveryKindOfArrayIsCopiedAndNothingBesideIt() {
        byte[] bytes = {9, 9, 9, 9, 9};
        block.put(1, new byte[] {1, 2, 3, 4}, 1, 2);
        block.get(1, bytes, 2, 2);
        assertThat(bytes).containsExactly(9, 9, 2, 3, 9);
        short[] shorts = {9, 9, 9, 9, 9};
        block.put(1, new short[] {1, 2, 3, 4}, 1, 2);
        block.get(1, shorts, 2, 2);
        assertThat(shorts).containsExactly(9, 9, 2, 3, 9);
        int[] ints = {9, 9, 9, 9, 9};
        block.put(1, new int[] {1, 2, 3, 4}, 1, 2);
        block.get(1, ints, 2, 2);
        assertThat(ints).containsExactly(9, 9, 2, 3, 9);
        long[] longs = {9, 9, 9, 9, 9};
        block.put(1, new long[] {1, 2, 3, 4}, 1, 2);
        block.get(1, longs, 2, 2);
        assertThat(longs).containsExactly(9, 9, 2, 3, 9);
        float[] floats = {9, 9, 9, 9, 9};
        block.put(1, new float[] {1, 2, 3, 4}, 1, 2);
        block.get(1, floats, 2, 2);
        assertThat(floats).containsExactly(9, 9, 2, 3, 9);
        double[] doubles = {9, 9, 9, 9, 9};
        block.put(1, new double[] {1, 2, 3, 4}, 1, 2);
        block.get(1, doubles, 2, 2);
        assertThat(doubles).containsExactly(9, 9, 2, 3, 9);
        assertThat(block.getLong(17)).isZero();
    }

    @Test
    void aRangeOutsideItsArrayCopiesNothing() {
        assertThatThrownBy(() -> block.put(0, new int[] {1, 2}, 1, 2)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> block.get(0, new int[2], 0, -1)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThat(block.getLong(0)).isZero();
    }

    @Test
    void aBlockBeyondFourGibibytesKeepsElementsThatSpanSegments() {
        long length = (1L << 32) + 100;
        try (PooledBlock huge = allocate(pool, length)) {
            long[] written = {1, 0x0807060504030201L, 3};
            huge.put((1L << 32) - 11, written);
            long[] read = new long[3];
            huge.get((1L << 32) - 11, read);
            assertThat(read).isEqualTo(written);
            assertThat(huge.getLong((1L << 32) - 3)).isEqualTo(written[1]);
            huge.putInt((1L << 30) - 1, -2);
            assertThat(huge.getInt((1L << 30) - 1)).isEqualTo(-2);
            assertThat(huge.buffers()[4].get(0)).isEqualTo((byte) 4);
            assertThat(huge.segments().stream().mapToLong(Segment::length).sum())
                    .isEqualTo(length);
        }
    }

    @Test
    void sealingForbidsWritesThroughEveryLease() {
        try (PooledBlock other = block.retain()) {
            block.seal();
            assertThatIllegalStateException().isThrownBy(() -> other.put(0, new byte[1]));
            assertThatIllegalStateException().isThrownBy(() -> other.copyFrom(ByteBuffer.allocate(40), 0));
            assertThat(other.buffers()[0].isReadOnly()).isTrue();
            assertThat(other).hasToString("Block[40 bytes, sealed]");
        }
    }

    @Test
    void aClosedBlockThrowsAndLeavesAFileAlone(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("file"), "kept");
        block.close();
        assertThatThrownBy(() -> block.get(0, new byte[1])).isInstanceOf(ClosedException.class);
        assertThatThrownBy(block::retain).isInstanceOf(ClosedException.class);
        assertThatThrownBy(() -> PooledBlock.of(block)).isInstanceOf(ClosedException.class);
        assertThatThrownBy(() -> block.writeTo(file)).isInstanceOf(ClosedException.class);
        assertThat(file).hasContent("kept");
    }

    @Test
    void aForeignBlockIsRefused() {
        Block foreign = (Block) Proxy.newProxyInstance(
                Block.class.getClassLoader(), new Class<?>[] {Block.class}, (proxy, method, arguments) -> null);
        assertThatIllegalArgumentException().isThrownBy(() -> PooledBlock.of(foreign));
    }

    @Test
    void bytesPassThroughBuffersChannelsAndFiles(@TempDir Path folder) throws IOException {
        block.copyFrom(ByteBuffer.wrap(("--" + "x".repeat(40)).getBytes()), 2);
        assertThat(block.readFrom(Channels.newChannel(new ByteArrayInputStream("abc".getBytes()))))
                .isEqualTo(3);

        Path file = Files.write(folder.resolve("file"), new byte[100]);
        block.writeTo(file);
        assertThat(file).hasContent("abc" + "x".repeat(37));
    }

    @Test
    void aCloseDuringACallRecyclesNothingUntilItReturns() throws IOException {
        block.put(0, new byte[] {7});
        ByteBuffer written = ByteBuffer.allocate(40);
        block.writeTo(new WritableByteChannel() {
            @Override
            public int write(ByteBuffer source) {
                block.close();
                try (PooledBlock rival = allocate(pool, 40)) {
                    rival.put(0, new byte[] {9});
                }
                return written.put(source).position();
            }

            @Override
            public boolean isOpen() {
                return true;
            }

            @Override
            public void close() {}
        });
        assertThat(written.get(0)).isEqualTo((byte) 7);
        assertThat(pool.reserved()).isZero();
    }
}
