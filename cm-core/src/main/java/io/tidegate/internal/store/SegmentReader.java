package io.tidegate.internal.store;

import io.tidegate.internal.format.Buffers;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Reads the entries of one segment through a buffer, which grows with use. One thread at a time uses it. */
final class SegmentReader implements Closeable {
    private static final int SMALLEST_READ = 4096;
    private static final int LARGEST_READ = 256 * 1024;

    final SegmentHeader header;
    final Entry entry = new Entry();

    private final LogFolder.File file;
    private final CRC32C crc = new CRC32C();
    /** Up to its limit, the file's bytes from {@link #bufferOffset} on. */
    private ByteBuffer buffer;

    private long bufferOffset;
    private int readAhead = SMALLEST_READ;
    private long offset;

    /** Takes over the buffer of the reader before it, if there is one. */
    SegmentReader(LogFolder folder, long first, @Nullable SegmentReader before) throws IOException {
        file = folder.openToRead(SegmentHeader.fileName(first));
        try {
            header = SegmentHeader.read(file, first);
        } catch (IOException e) {
            file.close();
            throw e;
        }
        buffer = (before == null ? Buffers.allocate(SMALLEST_READ) : before.buffer).limit(0);
    }

    long size() throws IOException {
        return file.size();
    }

    void sync() throws IOException {
        file.sync();
    }

    /** Takes up the entry at an offset, and returns false if no whole and right header is there. */
    boolean readHeader(long at) throws IOException {
        offset = at;
        return load(at, Entry.HEADER) && entry.read(buffer, (int) (at - bufferOffset), header, at);
    }

    /** Returns the buffer that {@link #readHead} has filled. Any other reading may change it. */
    ByteBuffer buffer() {
        return buffer;
    }

    /** Reads the content of an entry that has no parts, and returns where it is in the buffer; or -1 if it fails its check. */
    int readHead() throws IOException {
        int bytes = (int) Entry.padded(entry.length);
        if (!load(offset + Entry.HEADER, bytes + Entry.TRAILER)) {
            return -1;
        }
        int at = (int) (offset + Entry.HEADER - bufferOffset);
        crc.reset();
        Entry.update(crc, buffer, at, at + bytes);
        return buffer.getLong(at + bytes) == crc.getValue() ? at : -1;
    }

    /** Returns a copy of a large event's record, which only {@link #readContent} checks; or null if it is cut off. */
    @Nullable
    ByteBuffer copyHead() throws IOException {
        ByteBuffer head = ByteBuffer.allocate(entry.headBytes).order(ByteOrder.LITTLE_ENDIAN);
        file.read(head, offset + Entry.HEADER);
        return head.hasRemaining() ? null : head.clear();
    }

    /** Fills the targets with the start of the content, and returns whether all of that passes its check. */
    boolean readContent(List<ByteBuffer> targets) throws IOException {
        crc.reset();
        long at = offset + Entry.HEADER;
        long end = at + Entry.padded(entry.length);
        for (ByteBuffer target : targets) {
            // In pieces, so that each is checked while it is in cache.
            for (int from = 0; from < target.capacity(); from = target.limit()) {
                target.limit(Math.min(target.capacity(), from + LARGEST_READ)).position(from);
                file.read(target, at + from);
                if (target.hasRemaining()) {
                    return false;
                }
                Entry.update(crc, target, from, target.limit());
            }
            at += target.clear().capacity();
        }
        while (at < end) {
            int bytes = (int) Math.min(end - at, LARGEST_READ);
            if (!load(at, bytes)) {
                return false;
            }
            Entry.update(crc, buffer, (int) (at - bufferOffset), (int) (at - bufferOffset) + bytes);
            at += bytes;
        }
        return load(end, Entry.TRAILER) && buffer.getLong((int) (end - bufferOffset)) == crc.getValue();
    }

    /** Returns the failure for the entry in hand. */
    IOException damaged(String what) {
        return LogFaults.damaged(header.fileName(), offset, what);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    /** Has the buffer hold a range of the file, and returns false if the file ends sooner. */
    private boolean load(long from, int bytes) throws IOException {
        long loaded = bufferOffset + buffer.limit();
        if (from >= bufferOffset && from + bytes <= loaded) {
            return true;
        }
        // Reading ahead pays only while the reading goes straight on.
        readAhead = from <= loaded + SMALLEST_READ && buffer.limit() >= readAhead
                ? Math.min(2 * readAhead, LARGEST_READ)
                : SMALLEST_READ;
        int wanted = Math.max(bytes + Entry.HEADER, bytes >= readAhead / 4 ? 0 : readAhead);
        if (wanted > buffer.capacity()) {
            buffer = Buffers.allocate(2 * Integer.highestOneBit(wanted - 1));
        }
        bufferOffset = from;
        file.read(buffer.clear().limit(wanted), from);
        return buffer.flip().limit() >= bytes;
    }
}
