package io.tidegate.cli.stage;

import io.tidegate.Block;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.cli.base.Session;
import io.tidegate.mapping.Default;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The streams and events of a transfer. Both ends must have the same version; {@code docs/internals/wire-streams.md}
 * gives the order.
 */
@SuppressWarnings("ArrayRecordComponent") // Events are never compared.
final class Wire {
    static final int VERSION = 2;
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

    /** Opens a transfer, whose name is 16 hexadecimal digits. It goes to the subfolder {@code into}, if there is one. */
    record Hello(
            int version,
            String transfer,
            byte @Nullable [] into,
            boolean overwrite,
            @Default("false") boolean quick,
            @Default("false") boolean dryRun,
            @Default("false") boolean removesSource,
            @Default("false") boolean watches) {}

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
        /** Stands for {@code size} things that the sender left out, or found changed. */
        OMITTED,
        LINK,
        /** Asks that this batch be answered only when all that is finished is synced. */
        SYNC,
        /** Follows the last file. The answer has the origins of all that is on disk, which the sender may then remove. */
        CONFIRM,
        /** The source of this origin was not removed after all. */
        STAYS
    }

    /**
     * One step of a depth-first walk. The name is one component, and the target a link's text, both in the file system's
     * own bytes. The attributes are null if they could not be read, which leaves those of a copy alone.
     */
    record Entry(
            Kind kind,
            byte[] name,
            long size,
            int mode,
            Instant modified,
            long origin,
            byte[] target,
            @Nullable List<Attribute> attributes) {
        static Entry mark(Kind kind, long size, long origin) {
            return new Entry(kind, new byte[0], size, 0, Instant.EPOCH, origin, new byte[0], List.of());
        }

        Entry with(@Nullable List<Attribute> found) {
            return new Entry(kind, name, size, mode, modified, origin, target, found);
        }
    }

    /** An extended attribute, named without its {@code user.}. */
    record Attribute(String name, byte[] value) {}

    enum Action {
        /** Bytes of the file. The piece that reaches its size completes it. */
        DATA,
        /** As DATA, for bytes that the receiver's earlier copy has in the same place. They are not in the block. */
        COPY,
        /** As DATA, for bytes that are all zero. They are not in the block. */
        ZEROS,
        /** The receiver's copy is identical. */
        KEEP,
        /** The sender could not read the file. */
        DROP,
        /** The receiver's file differs, and may not be replaced. */
        DIFFERENT
    }

    /** Files are numbered from 0, in the order of their entries. */
    record Piece(long file, Action action, long offset, int length, int crc32c) {}

    enum Step {
        /** {@code bytes} is the largest block that the receiver takes, and {@code place} its folder. */
        WELCOME,
        /** Answers one batch of entries. */
        HELD,
        /** A block of {@code bytes} has been written. */
        TAKEN,
        /** {@code reason} is for the user. The transfer goes on. */
        NOTICE,
        /** Everything is on disk, but for {@code bytes} entries that notices have named.  */
        STORED,
        FAILED
    }

    record Reply(
            Step step,
            long bytes,
            List<Held> held,
            String reason,
            @Nullable Place place,
            long @Nullable [] stored) {
        static Reply of(Step step, long bytes) {
            return new Reply(step, bytes, List.of(), "", null, null);
        }

        static Reply of(Step step, String reason) {
            return new Reply(step, 0, List.of(), reason, null, null);
        }
    }

    /** A folder: the path of a file that is in it until the first batch, and its numbers under one boot of a kernel. */
    record Place(byte[] marker, String boot, long device, long inode) {}

    /** What the receiver wants for a file. */
    enum Need {
        /** What it lacks. */
        DATA,
        /** Only {@code KEEP} or {@code DIFFERENT}, since its own file must stay. */
        COMPARISON,
        /** Its own file may be the only copy, so the sender's must begin with all of that. Otherwise {@code DIFFERENT}. */
        EXTENSION,
        /** Only {@code KEEP}, since it has a file of that size and time, and is told to trust those. */
        NO_PROOF,
        /** No piece, since it has refused the file. */
        NOTHING
    }

    /** The fine {@link Fingerprints} of the receiver's file, up to the sender's size, and the coarse ones of its partial file. */
    record Held(long file, Need need, long @Nullable [] whole, long wholeBytes, long[] partial, long partialBytes) {
        static Held of(long file, Need need) {
            return new Held(file, need, null, 0, new long[0], 0);
        }

        Held withPartial(long[] prints, long bytes) {
            return new Held(file, need, whole, wholeBytes, prints, bytes);
        }
    }
}
