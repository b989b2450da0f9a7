package io.tidegate.cli.stage;

import io.tidegate.Block;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.cli.base.Session;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The streams and events of a transfer. Later releases must still speak them; {@code docs/staging.md} gives the order. */
@SuppressWarnings("ArrayRecordComponent") // Events are never compared.
final class Wire {
    static final int VERSION = 1;
    static final String HELLO_STREAM = "stage";

    /** The most file data in one block. */
    static final int BLOCK_BYTES = 4 << 20;

    /** The most files and folders that a sender may have offered and not yet finished. */
    static final int OPEN_ENTRIES = 16_384;

    /** A transfer does not outlive its connection: a new one finds out what is on disk. */
    static final AttrList STREAM_SETTINGS = AttrList.parse("redial-timeout=0s, overflow=block, delivery=at-most-once");

    private Wire() {}

    static String batchStream(String transfer) {
        return "stage:batches:" + transfer;
    }

    static String replyStream(String transfer) {
        return "stage:replies:" + transfer;
    }

    /** Returns a block size of which four fit under one of the session's memory caps. */
    static int blockBytes(Session session, String cap) {
        long quarter =
                session.setting(cap).map(text -> Units.parseSize(text) / 4).orElse(Long.MAX_VALUE);
        return (int) Math.max(1, Math.min(BLOCK_BYTES, quarter));
    }

    /** Opens a transfer, whose name is 16 hexadecimal digits. */
    record Hello(int version, String transfer) {}

    /** Offers entries, or settles files. The block holds the pieces' bytes, end to end. */
    record Batch(
            List<Entry> entries,
            List<Piece> pieces,
            @Nullable Block data) {}

    enum Kind {
        FILE,
        /** A folder, which holds the entries up to its {@code LEAVE}. */
        ENTER,
        LEAVE,
        /** Something that the sender could not list. */
        OMITTED
    }

    /** One step of a depth-first walk. The name is one component, in the file system's own bytes. */
    record Entry(Kind kind, byte[] name, long size, int mode, Instant modified) {
        static Entry mark(Kind kind) {
            return new Entry(kind, new byte[0], 0, 0, Instant.EPOCH);
        }
    }

    enum Action {
        /** Bytes of the file. The piece that reaches its size completes it. */
        DATA,
        /** The receiver's copy is identical. */
        KEEP,
        /** The sender could not read the file. */
        DROP
    }

    /** Files are numbered from 0, in the order of their entries. */
    record Piece(long file, Action action, long offset, int length, int crc32c) {}

    enum Step {
        /** {@code bytes} is the largest block that the receiver takes. */
        WELCOME,
        /** Answers one batch of entries. */
        HELD,
        /** A block of {@code bytes} has been written. */
        TAKEN,
        /** Everything is on disk. */
        STORED,
        FAILED
    }

    record Reply(Step step, long bytes, List<Held> held, String reason) {
        static Reply of(Step step, long bytes) {
            return new Reply(step, bytes, List.of(), "");
        }
    }

    /** The {@link Fingerprints} of the receiver's file of the same size, and of its partial file. */
    record Held(long file, long @Nullable [] whole, long[] partial, long partialBytes) {}
}
