package io.tidegate.internal.memory;

import io.tidegate.Block;
import io.tidegate.ClosedException;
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
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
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

    /** Forbids writes through every lease on this memory. */
    public void seal() {
        memory().seal();
    }

    /** Keeps this memory from ever being handed out again. The last close still returns its reservation. */
    public void quarantine() {
        memory().quarantine();
    }

    /** {@return the memory, in order, which is valid while this lease is open; none for an empty block} */
    public List<Segment> segments() {
        return memory().segments();
    }

    /** Copies the whole block into {@code target} at the absolute index {@code at}. */
    public void copyTo(ByteBuffer target, int at) {
        Memory memory = hold(false);
        try {
            int next = at;
            for (Segment segment : memory.segments()) {
                target.put(next, segment.slab().buffer(), segment.offset(), segment.length());
                next += segment.length();
            }
        } finally {
            memory.letGo();
        }
    }

    /** Fills the whole block, which must not be sealed yet, from the absolute index {@code at} of {@code source}. */
    public void copyFrom(ByteBuffer source, int at) {
        Memory memory = hold(true);
        try {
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
    public void put(long offset, byte[] source) {
        copy(offset, source.length, Byte.BYTES, true, (view, at, n) -> view.put(source, at, n));
    }

    @Override
    public void put(long offset, short[] source) {
        copy(
                offset,
                source.length,
                Short.BYTES,
                true,
                (view, at, n) -> view.asShortBuffer().put(source, at, n));
    }

    @Override
    public void put(long offset, int[] source) {
        copy(
                offset,
                source.length,
                Integer.BYTES,
                true,
                (view, at, n) -> view.asIntBuffer().put(source, at, n));
    }

    @Override
    public void put(long offset, long[] source) {
        copy(
                offset,
                source.length,
                Long.BYTES,
                true,
                (view, at, n) -> view.asLongBuffer().put(source, at, n));
    }

    @Override
    public void put(long offset, float[] source) {
        copy(
                offset,
                source.length,
                Float.BYTES,
                true,
                (view, at, n) -> view.asFloatBuffer().put(source, at, n));
    }

    @Override
    public void put(long offset, double[] source) {
        copy(
                offset,
                source.length,
                Double.BYTES,
                true,
                (view, at, n) -> view.asDoubleBuffer().put(source, at, n));
    }

    @Override
    public void get(long offset, byte[] target) {
        copy(offset, target.length, Byte.BYTES, false, (view, at, n) -> view.get(target, at, n));
    }

    @Override
    public void get(long offset, short[] target) {
        copy(
                offset,
                target.length,
                Short.BYTES,
                false,
                (view, at, n) -> view.asShortBuffer().get(target, at, n));
    }

    @Override
    public void get(long offset, int[] target) {
        copy(
                offset,
                target.length,
                Integer.BYTES,
                false,
                (view, at, n) -> view.asIntBuffer().get(target, at, n));
    }

    @Override
    public void get(long offset, long[] target) {
        copy(
                offset,
                target.length,
                Long.BYTES,
                false,
                (view, at, n) -> view.asLongBuffer().get(target, at, n));
    }

    @Override
    public void get(long offset, float[] target) {
        copy(
                offset,
                target.length,
                Float.BYTES,
                false,
                (view, at, n) -> view.asFloatBuffer().get(target, at, n));
    }

    @Override
    public void get(long offset, double[] target) {
        copy(
                offset,
                target.length,
                Double.BYTES,
                false,
                (view, at, n) -> view.asDoubleBuffer().get(target, at, n));
    }

    @Override
    public ByteBuffer[] buffers() {
        Memory memory = memory();
        List<ByteBuffer> views = length == 0
                ? List.of(ByteBuffer.allocateDirect(0))
                : memory.segments().stream().map(Segment::view).toList();
        return views.stream()
                .map(view -> (memory.isSealed() ? view.asReadOnlyBuffer() : view).order(ByteOrder.LITTLE_ENDIAN))
                .toArray(ByteBuffer[]::new);
    }

    @Override
    public long readFrom(ReadableByteChannel source) throws IOException {
        requireBlocking(source);
        Memory memory = hold(true);
        try {
            long total = 0;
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
            memory.letGo();
        }
    }

    @Override
    public void writeTo(WritableByteChannel target) throws IOException {
        requireBlocking(target);
        Memory memory = hold(false);
        try {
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
        // The second lease comes first, so that a closed block does not empty the file.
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

    private void copy(long offset, int count, int width, boolean writing, Memory.Copier copier) {
        Memory memory = hold(writing);
        try {
            long bytes = (long) count * width;
            if (offset < 0 || bytes > length - offset) {
                throw new IndexOutOfBoundsException(
                        bytes + " bytes at offset " + offset + " do not fit a block of " + length + " bytes");
            }
            memory.copy(offset, count, width, writing, copier);
        } finally {
            memory.letGo();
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
