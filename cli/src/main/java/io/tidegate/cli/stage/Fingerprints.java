package io.tidegate.cli.stage;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/**
 * Tells how far two files agree without moving either. A fingerprint is the CRC-32C and the CRC-32 of a stride: 64 bits,
 * at the speed of memory. Each instance belongs to one thread.
 */
final class Fingerprints {
    private static final long STRIDE = 16 << 20;
    private static final long FINEST_STRIDE = 64 << 10;
    private static final long FINE_PIECES = 4096;

    private final ByteBuffer buffer = ByteBuffer.allocateDirect(128 << 10);
    private final CRC32C high = new CRC32C();
    private final CRC32 low = new CRC32();

    /** Returns the fingerprints of a file's first {@code length} bytes. */
    long[] of(FileChannel file, long length) throws IOException {
        return inStrides(file, length, STRIDE);
    }

    /** The same, in the pieces in which a file of that size is updated. */
    long[] fine(FileChannel file, long length, long size) throws IOException {
        return inStrides(file, length, fineStride(size));
    }

    static long fineStride(long size) {
        return Math.max(FINEST_STRIDE, Math.min(STRIDE, Long.highestOneBit(size) / FINE_PIECES));
    }

    private long[] inStrides(FileChannel file, long length, long stride) throws IOException {
        var prints = new long[Math.toIntExact((length + stride - 1) / stride)];
        for (int i = 0; i < prints.length; i++) {
            prints[i] = of(file, i * stride, Math.min(length, (i + 1) * stride));
        }
        return prints;
    }

    long of(byte[] bytes) {
        high.update(bytes);
        low.update(bytes);
        return take();
    }

    /** Returns how many bytes of a file agree with the fingerprints of another's first {@code length}. */
    long agreeing(FileChannel file, long[] prints, long length) throws IOException {
        long agreed = 0;
        for (long print : prints) {
            long end = Math.min(length, agreed + STRIDE);
            if (end <= agreed || of(file, agreed, end) != print) {
                break;
            }
            agreed = end;
        }
        return agreed;
    }

    private long of(FileChannel file, long start, long end) throws IOException {
        try {
            for (long at = start; at < end; at += buffer.limit()) {
                buffer.clear().limit((int) Math.min(buffer.capacity(), end - at));
                if (file.read(buffer, at) < 0) {
                    throw new EOFException("it changed while it was read");
                }
                high.update(buffer.flip());
                low.update(buffer.rewind());
            }
        } catch (IOException e) {
            take();
            throw e;
        }
        return take();
    }

    private long take() {
        long print = high.getValue() << 32 | low.getValue();
        high.reset();
        low.reset();
        return print;
    }
}
