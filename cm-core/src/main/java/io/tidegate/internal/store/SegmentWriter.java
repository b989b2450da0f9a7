package io.tidegate.internal.store;

import io.tidegate.internal.format.Buffers;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** Appends entries to one segment, through a buffer. One thread at a time uses it. */
final class SegmentWriter implements Closeable {
    /** A longer piece of content is written from where it lies, in steps of this much, each checked while in cache. */
    private static final int STEP = 256 * 1024;

    final SegmentHeader header;

    private final LogFolder.File file;
    private final ByteBuffer buffer;
    private final Entry entry = new Entry();
    private final CRC32C crc = new CRC32C();
    private long written;
    private long synced;

    /** Carries on at an offset, up to which the file is synced, and cuts off whatever follows that. */
    SegmentWriter(LogFolder folder, SegmentHeader header, long end, ByteBuffer buffer) throws IOException {
        this.header = header;
        this.buffer = buffer.clear();
        written = end;
        synced = end;
        file = folder.openToWrite(header.fileName());
        try {
            if (file.size() > end) {
                cutUnsynced();
            }
        } catch (IOException e) {
            file.close();
            throw e;
        }
    }

    static ByteBuffer newBuffer() {
        return Buffers.allocate(STEP);
    }

    long size() {
        return written + buffer.position();
    }

    /** Begins an entry. Its content follows, and then {@link #end}. */
    void begin(int kind, long first, int count, long time, int headBytes, long length) throws IOException {
        entry.kind = kind;
        entry.first = first;
        entry.count = count;
        entry.time = time;
        entry.synced = synced;
        entry.headBytes = headBytes;
        entry.length = length;
        makeRoom(Entry.HEADER);
        entry.write(buffer, buffer.position(), header, size());
        buffer.position(buffer.position() + Entry.HEADER);
        crc.reset();
    }

    /** Adds content. The source is only read, so other threads may share it. */
    void add(ByteBuffer source, int from, int bytes) throws IOException {
        if (bytes <= STEP / 4) {
            makeRoom(bytes);
            int at = buffer.position();
            buffer.put(at, source, from, bytes).position(at + bytes);
            Entry.update(crc, buffer, at, at + bytes);
            return;
        }
        flush();
        for (int done = 0; done < bytes; ) {
            ByteBuffer step = source.slice(from + done, Math.min(STEP, bytes - done));
            done += step.capacity();
            crc.update(step);
            file.write(step.clear(), written);
            written += step.capacity();
        }
    }

    void end() throws IOException {
        makeRoom(Long.BYTES + Entry.TRAILER);
        for (long i = entry.length; i < Entry.padded(entry.length); i++) {
            buffer.put((byte) 0);
            crc.update(0);
        }
        buffer.putLong(crc.getValue());
    }

    void flush() throws IOException {
        int bytes = buffer.position();
        if (bytes > 0) {
            file.write(buffer.flip(), written);
            buffer.clear();
            written += bytes;
        }
    }

    void sync() throws IOException {
        flush();
        if (synced < written) {
            file.sync();
            synced = written;
        }
    }

    void cutUnsynced() throws IOException {
        buffer.clear();
        written = synced;
        file.truncate(synced);
        file.sync();
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    private void makeRoom(int bytes) throws IOException {
        if (buffer.remaining() < bytes) {
            flush();
        }
    }
}
