package io.tidegate.internal.store;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;

/** The files of one log. Nothing is safe from a crash of the host until it is synced. Thread-safe, and may block. */
public interface LogFolder {
    /** One open file. One thread at a time uses it. */
    interface File extends Closeable {
        long size() throws IOException;

        /** Fills the buffer from an offset, or as much of it as the file has. */
        void read(ByteBuffer into, long offset) throws IOException;

        /** Writes all that remains of the buffer. */
        void write(ByteBuffer from, long offset) throws IOException;

        void truncate(long size) throws IOException;

        void sync() throws IOException;
    }

    /** Returns where it is, for messages. */
    Path path();

    /** Makes the folder if need be, and keeps other writers out until the result is closed. */
    Closeable lock() throws IOException;

    List<String> list() throws IOException;

    /** Throws {@link NoSuchFileException} if there is no such file. */
    File openToRead(String name) throws IOException;

    /** Makes the file if there is none. */
    File openToWrite(String name) throws IOException;

    /** Replaces any file of the new name, in one step. */
    void rename(String from, String to) throws IOException;

    void delete(String name) throws IOException;

    /** Syncs the making, renaming and deleting of files. */
    void sync() throws IOException;

    /** Writes a whole file, so that a crash leaves either it or what was there before. */
    default void replace(String name, ByteBuffer content) throws IOException {
        String draft = ".draft";
        try (File file = openToWrite(draft)) {
            file.truncate(0);
            file.write(content, 0);
            file.sync();
        }
        rename(draft, name);
        sync();
    }
}
