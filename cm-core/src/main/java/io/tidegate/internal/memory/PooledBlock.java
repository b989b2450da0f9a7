package io.tidegate.internal.memory;

import io.tidegate.Block;
import io.tidegate.ClosedException;
import io.tidegate.Pull;
import io.tidegate.Ranges;
import io.tidegate.spi.Body;
import io.tidegate.spi.Segment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channel;
import java.nio.channels.FileChannel;
import java.nio.channels.IllegalBlockingModeException;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.SelectableChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One lease on a pool's memory. Thread-safe. */
public final class PooledBlock implements Block {
    private final long length;

    /** Empty once closed, so that a closed block keeps no slab mapped. */
    private final AtomicReference<@Nullable Memory> lease;

    /** Takes over one hold on the memory. */
    PooledBlock(Memory memory) {
        length = memory.length();
        lease = new AtomicReference<>(memory);
    }

    /**
     * {@return the same block, as the core knows it}
     *
     * @throws IllegalArgumentException if Tidegate did not make it
     * @throws ClosedException if it is closed
     */
    public static PooledBlock of(Block block) {
        if (!(block instanceof PooledBlock pooled)) {
            throw new IllegalArgumentException("A " + block.getClass().getName()
                    + " is not one of Tidegate's blocks. Get one from ConnectionManager.allocate");
        }
        pooled.memory();
        return pooled;
    }

    /** {@return views of all the bytes of new blocks, in order, for a caller that writes every one} */
    public static List<ByteBuffer> viewsToFill(List<? extends Block> blocks) {
        return blocks.stream()
                .flatMap(block -> Stream.of(block.unclearedBuffers()))
                .toList();
    }

    /** Clears what was never written, and forbids writes through every lease on this memory. */
    public void seal() {
        Memory memory = hold(false);
        try {
            memory.stale().clear(0, length);
            memory.seal();
        } finally {
            memory.letGo();
        }
    }

    /** {@return the pool that it counts against} */
    public BlockPool pool() {
        return memory().pool();
    }

    /** {@return whether it lies in another manager's memory} */
    public boolean isBorrowed() {
        return memory().isBorrowed();
    }

    /** Keeps this memory from ever being handed out again. The last close still returns its reservation. */
    public void quarantine() {
        memory().quarantine();
    }

    /** {@return the memory, in order, which is valid while this lease is open; none for an empty block} */
    public List<Segment> segments() {
        return memory().segments();
    }

    /** Fills the whole block, which must not be sealed yet, from the absolute index {@code at} of {@code source}. */
    public void copyFrom(ByteBuffer source, int at) {
        Memory memory = hold(true);
        try {
            memory.stale().claim(0, length);
            int next = at;
            for (Segment segment : memory.segments()) {
                segment.slab().buffer().put(segment.offset(), source, next, segment.length());
                next += segment.length();
            }
        } finally {
            memory.letGo();
        }
    }

    @Override
    public long length() {
        return length;
    }

    @Override
    public void put(long offset, byte[] source, int index, int count) {
        Objects.checkFromIndexSize(index, count, source.length);
        copy(offset, count, Byte.BYTES, true, (view, at, n) -> view.put(source, index + at, n));
    }

    @Override
    public void put(long offset, short[] source, int index, int count) {
        Objects.checkFromIndexSize(index, count, source.length);
        copy(
                offset,
                count,
                Short.BYTES,
                true,
                (view, at, n) -> view.asShortBuffer().put(source, index + at, n));
    }

    @Override
    public void put(long offset, int[] source, int index, int count) {
        Objects.checkFromIndexSize(index, count, source.length);
        copy(
                offset,
                count,
                Integer.BYTES,
                true,
                (view, at, n) -> view.asIntBuffer().put(source, index + at, n));
    }

    @Override
    public void put(long offset, long[] source, int index, int count) {
        Objects.checkFromIndexSize(index, count, source.length);
        copy(
                offset,
                count,
                Long.BYTES,
                true,
                (view, at, n) -> view.asLongBuffer().put(source, index + at, n));
    }

    @Override
    public void put(long offset, float[] source, int index, int count) {
        Objects.checkFromIndexSize(index, count, source.length);
        copy(
                offset,
                count,
                Float.BYTES,
                true,
                (view, at, n) -> view.asFloatBuffer().put(source, index + at, n));
    }

    @Override
    public void put(long offset, double[] source, int index, int count) {
        Objects.checkFromIndexSize(index, count, source.length);
        copy(
                offset,
                count,
                Double.BYTES,
                true,
                (view, at, n) -> view.asDoubleBuffer().put(source, index + at, n));
    }

    @Override
    public void get(long offset, byte[] target, int index, int count) {
        Objects.checkFromIndexSize(index, count, target.length);
        copy(offset, count, Byte.BYTES, false, (view, at, n) -> view.get(target, index + at, n));
    }

    @Override
    public void get(long offset, short[] target, int index, int count) {
        Objects.checkFromIndexSize(index, count, target.length);
        copy(
                offset,
                count,
                Short.BYTES,
                false,
                (view, at, n) -> view.asShortBuffer().get(target, index + at, n));
    }

    @Override
    public void get(long offset, int[] target, int index, int count) {
        Objects.checkFromIndexSize(index, count, target.length);
        copy(
                offset,
                count,
                Integer.BYTES,
                false,
                (view, at, n) -> view.asIntBuffer().get(target, index + at, n));
    }

    @Override
    public void get(long offset, long[] target, int index, int count) {
        Objects.checkFromIndexSize(index, count, target.length);
        copy(
                offset,
                count,
                Long.BYTES,
                false,
                (view, at, n) -> view.asLongBuffer().get(target, index + at, n));
    }

    @Override
    public void get(long offset, float[] target, int index, int count) {
        Objects.checkFromIndexSize(index, count, target.length);
        copy(
                offset,
                count,
                Float.BYTES,
                false,
                (view, at, n) -> view.asFloatBuffer().get(target, index + at, n));
    }

    @Override
    public void get(long offset, double[] target, int index, int count) {
        Objects.checkFromIndexSize(index, count, target.length);
        copy(
                offset,
                count,
                Double.BYTES,
                false,
                (view, at, n) -> view.asDoubleBuffer().get(target, index + at, n));
    }

    @Override
    public void putByte(long offset, byte value) {
        putBits(offset, Byte.BYTES, value);
    }

    @Override
    public byte getByte(long offset) {
        return (byte) getBits(offset, Byte.BYTES);
    }

    @Override
    public void putShort(long offset, short value) {
        putBits(offset, Short.BYTES, value);
    }

    @Override
    public short getShort(long offset) {
        return (short) getBits(offset, Short.BYTES);
    }

    @Override
    public void putInt(long offset, int value) {
        putBits(offset, Integer.BYTES, value);
    }

    @Override
    public int getInt(long offset) {
        return (int) getBits(offset, Integer.BYTES);
    }

    @Override
    public void putLong(long offset, long value) {
        putBits(offset, Long.BYTES, value);
    }

    @Override
    public long getLong(long offset) {
        return getBits(offset, Long.BYTES);
    }

    @Override
    public void putFloat(long offset, float value) {
        putBits(offset, Float.BYTES, Float.floatToRawIntBits(value));
    }

    @Override
    public float getFloat(long offset) {
        return Float.intBitsToFloat(getInt(offset));
    }

    @Override
    public void putDouble(long offset, double value) {
        putBits(offset, Double.BYTES, Double.doubleToRawLongBits(value));
    }

    @Override
    public double getDouble(long offset) {
        return Double.longBitsToDouble(getLong(offset));
    }

    @Override
    public ByteBuffer[] buffers() {
        return views(true);
    }

    @Override
    public ByteBuffer[] unclearedBuffers() {
        return views(false);
    }

    @Override
    public long readFrom(ReadableByteChannel source) throws IOException {
        requireBlocking(source);
        Memory memory = hold(true);
        BitSet claimed = memory.stale().claimAll();
        long total = 0;
        try {
            for (Segment segment : memory.segments()) {
                for (ByteBuffer view = segment.view(); view.hasRemaining(); ) {
                    int read = source.read(view);
                    if (read < 0) {
                        return total;
                    }
                    total += read;
                }
            }
            return total;
        } finally {
            memory.stale().giveBack(claimed, total);
            memory.letGo();
        }
    }

    @Override
    public void writeTo(WritableByteChannel target) throws IOException {
        requireBlocking(target);
        Memory memory = hold(false);
        try {
            memory.stale().clear(0, length);
            for (Segment segment : memory.segments()) {
                for (ByteBuffer view = segment.view().asReadOnlyBuffer(); view.hasRemaining(); ) {
                    target.write(view);
                }
            }
        } finally {
            memory.letGo();
        }
    }

    @Override
    public void writeTo(Path file) throws IOException {
        // A block that is closed, or is not here, must not empty the file.
        segments();
        try (PooledBlock held = retain();
                FileChannel target = FileChannel.open(
                        file,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.CREATE,
                        StandardOpenOption.TRUNCATE_EXISTING)) {
            held.writeTo(target);
        }
    }

    @Override
    public Pull pull(Ranges ranges) {
        if (ranges.end() > length) {
            throw new IndexOutOfBoundsException(
                    "ranges that end at offset " + ranges.end() + " do not fit a block of " + length + " bytes");
        }
        Memory memory = hold(false);
        try {
            if (memory.origin != null && ranges.length() > 0) {
                return memory.origin.pull(ranges, retain());
            } else if (ranges.length() == length && memory.isSealed()) {
                return new Gathered(retain());
            }
            memory.stale().clear(ranges.offset(), ranges.end());
            var source = new Body(ranges.length() == 0 ? List.of() : memory.segments());
            PooledBlock copy = memory.pool().leaseForCopy(ranges.length());
            Gather.copy(source, ranges, copy);
            return new Gathered(copy);
        } finally {
            memory.letGo();
        }
    }

    /** A pull that had nothing to wait for. */
    private record Gathered(PooledBlock block) implements Pull {
        @Override
        public Block await(Duration timeout) {
            return of(block);
        }

        @Override
        public void close() {
            block.close();
        }
    }

    @Override
    public PooledBlock retain() {
        return new PooledBlock(hold(false));
    }

    @Override
    public void close() {
        Memory memory = lease.getAndSet(null);
        if (memory != null) {
            memory.letGo();
        }
    }

    @Override
    public String toString() {
        Memory memory = lease.get();
        return "Block[" + length + " bytes" + (memory == null ? ", closed" : memory.isSealed() ? ", sealed" : "") + "]";
    }

    private ByteBuffer[] views(boolean cleared) {
        Memory memory = hold(false);
        try {
            if (cleared) {
                memory.stale().clear(0, length);
            } else {
                memory.stale().claim(0, length);
            }
            List<ByteBuffer> views = length == 0
                    ? List.of(ByteBuffer.allocateDirect(0))
                    : memory.segments().stream().map(Segment::view).toList();
            return views.stream()
                    .map(view -> (memory.isSealed() ? view.asReadOnlyBuffer() : view).order(ByteOrder.LITTLE_ENDIAN))
                    .toArray(ByteBuffer[]::new);
        } finally {
            memory.letGo();
        }
    }

    private void copy(long offset, int count, int width, boolean writing, Memory.Copier copier) {
        Memory memory = hold(writing);
        try {
            prepare(memory, offset, (long) count * width, writing);
            memory.copy(offset, count, width, writing, copier);
        } finally {
            memory.letGo();
        }
    }

    private void putBits(long offset, int width, long bits) {
        Memory memory = hold(true);
        try {
            prepare(memory, offset, width, true);
            memory.putBits(offset, width, bits);
        } finally {
            memory.letGo();
        }
    }

    private long getBits(long offset, int width) {
        Memory memory = hold(false);
        try {
            prepare(memory, offset, width, false);
            return memory.getBits(offset, width);
        } finally {
            memory.letGo();
        }
    }

    private void prepare(Memory memory, long offset, long bytes, boolean writing) {
        if (offset < 0 || bytes > length - offset) {
            throw new IndexOutOfBoundsException(
                    bytes + " bytes at offset " + offset + " do not fit a block of " + length + " bytes");
        }
        if (writing) {
            memory.stale().claim(offset, offset + bytes);
        } else {
            memory.stale().clear(offset, offset + bytes);
        }
    }

    private Memory hold(boolean writing) {
        Memory memory = memory();
        if (writing && memory.isSealed()) {
            throw new IllegalStateException(
                    "This block was submitted or received, so it is sealed against writes. Allocate another");
        }
        if (!memory.tryHold()) {
            throw closed();
        }
        return memory;
    }

    private Memory memory() {
        Memory memory = lease.get();
        if (memory == null) {
            throw closed();
        }
        return memory;
    }

    private ClosedException closed() {
        return new ClosedException("This block of " + length
                + " bytes is closed. To keep a received block after its handler returns, call retain()");
    }

    private static void requireBlocking(Channel channel) {
        if (channel instanceof SelectableChannel selectable && !selectable.isBlocking()) {
            throw new IllegalBlockingModeException();
        }
    }
}
