package io.tidegate.fabric.nativecalls;

import java.nio.ByteBuffer;
import java.util.Objects;

/** Registered memory, which this keeps mapped. Its {@link Endpoint} makes and closes it. Immutable. */
public final class Region {
    /** What a region is for. */
    public enum Use {
        /** Peers read it. */
        EXPOSED(Abi.FI_REMOTE_READ),
        /** Our reads land in it. */
        TARGET(Abi.FI_READ),
        /** A peer writes it, for as long as one grant lasts. */
        GRANTED(Abi.FI_REMOTE_WRITE),
        /** Our writes come from it. */
        SOURCE(Abi.FI_WRITE),
        /** Messages are sent from it or received into it. */
        MESSAGES(Abi.FI_SEND | Abi.FI_RECV);

        final long access;

        Use(long access) {
            this.access = access;
        }
    }

    final long fid;
    final long descriptor;

    private final ByteBuffer memory;
    private final long address;
    private final long remoteAddress;
    private final long key;

    Region(ByteBuffer memory, long fid, long descriptor, long key, boolean virtualAddresses) {
        this.memory = memory;
        this.fid = fid;
        this.descriptor = descriptor;
        this.key = key;
        address = Libc.addressOf(memory);
        remoteAddress = virtualAddresses ? address : 0;
    }

    /** Returns what a peer calls the first byte. */
    public long remoteAddress() {
        return remoteAddress;
    }

    /** Returns the key that a peer needs. */
    public long key() {
        return key;
    }

    /** Returns the address of a run of bytes, having checked that they lie inside. */
    long address(int offset, long length) {
        return address + Objects.checkFromIndexSize(offset, length, memory.capacity());
    }
}
