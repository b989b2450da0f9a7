package io.tidegate.cli.stage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** Finds the zeros that need neither be sent nor written. Java cannot ask where a file's holes are. */
final class Holes {
    private static final int PAGE = 4096;
    private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(PAGE);

    private Holes() {}

    static boolean isAllZero(ByteBuffer bytes) {
        return endOfRun(bytes, bytes.position(), 0, true) == bytes.limit();
    }

    /** Writes bytes at an offset past the file's end, but for the pages of it that are all zero. */
    static void write(FileChannel file, long offset, ByteBuffer bytes) throws IOException {
        long origin = offset - bytes.position();
        for (int at = endOfRun(bytes, bytes.position(), origin, true); at < bytes.limit(); ) {
            int end = endOfRun(bytes, at, origin, false);
            for (ByteBuffer run = bytes.slice(at, end - at); run.hasRemaining(); ) {
                file.write(run, origin + at + run.position());
            }
            at = endOfRun(bytes, end, origin, true);
        }
    }

    /** Makes a file longer by a hole. The byte that does so is put in a page beyond, and cut off again. */
    static void extend(FileChannel file, long size) throws IOException {
        if (file.size() < size) {
            file.write(ZEROS.slice(0, 1), (size + PAGE - 1) / PAGE * PAGE);
            file.truncate(size);
        }
    }

    private static int endOfRun(ByteBuffer bytes, int from, long origin, boolean zero) {
        int at = from;
        while (at < bytes.limit()) {
            int length = (int) Math.min(bytes.limit() - at, PAGE - (origin + at) % PAGE);
            if ((bytes.get(at) == 0 && bytes.slice(at, length).equals(ZEROS.slice(0, length))) != zero) {
                break;
            }
            at += length;
        }
        return at;
    }
}
