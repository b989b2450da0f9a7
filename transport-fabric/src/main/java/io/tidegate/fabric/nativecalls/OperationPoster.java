package io.tidegate.fabric.nativecalls;

import io.tidegate.fabric.nativecalls.Abi.FiContext2;
import io.tidegate.fabric.nativecalls.Abi.FiMsgRma;
import io.tidegate.fabric.nativecalls.Abi.FiOpsMsg;
import io.tidegate.fabric.nativecalls.Abi.FiOpsRma;
import io.tidegate.fabric.nativecalls.Abi.FiRmaIov;
import io.tidegate.fabric.nativecalls.Abi.FidEp;
import io.tidegate.fabric.nativecalls.Abi.Iovec;

/**
 * Posts an endpoint's operations, allocating nothing. It is used under the same lock as its endpoint.
 *
 * <p>Each method returns 0, {@link #AGAIN} or another negative error code. A context is the address of {@link
 * #CONTEXT_BYTES} bytes, which the provider owns until it comes back with the operation's completion.
 */
public final class OperationPoster {
    /** The provider cannot take the operation now. */
    public static final int AGAIN = -Abi.FI_EAGAIN;

    /** The card has been removed. */
    public static final int NO_DEVICE = -Abi.FI_ENODEV;

    /** Enough for both FI_CONTEXT and FI_CONTEXT2. */
    public static final int CONTEXT_BYTES = FiContext2.BYTES;

    private static final long ANY_PEER = -1;
    private static final int LOCAL = FiMsgRma.BYTES;
    private static final int REMOTE = LOCAL + Iovec.BYTES;
    private static final int DESCRIPTOR = REMOTE + FiRmaIov.BYTES;

    private final long endpoint;
    private final long receive;
    private final long send;
    private final long inject;
    private final long readMessage;
    private final long writeMessage;
    private final NativeBuffer transfer = new NativeBuffer(DESCRIPTOR + Long.BYTES);

    OperationPoster(long endpoint) {
        this.endpoint = endpoint;
        receive = Fids.function(endpoint, FidEp.MSG, FiOpsMsg.RECV);
        send = Fids.function(endpoint, FidEp.MSG, FiOpsMsg.SEND);
        inject = Fids.function(endpoint, FidEp.MSG, FiOpsMsg.INJECT);
        readMessage = Fids.function(endpoint, FidEp.RMA, FiOpsRma.READMSG);
        writeMessage = Fids.function(endpoint, FidEp.RMA, FiOpsRma.WRITEMSG);
        transfer.bytes
                .putLong(FiMsgRma.MSG_IOV, transfer.address + LOCAL)
                .putLong(FiMsgRma.DESC, transfer.address + DESCRIPTOR)
                .putLong(FiMsgRma.IOV_COUNT, 1)
                .putLong(FiMsgRma.RMA_IOV, transfer.address + REMOTE)
                .putLong(FiMsgRma.RMA_IOV_COUNT, 1);
    }

    /** Offers a buffer for one message from any peer. */
    public int receive(Region into, int offset, int length, long context) {
        return (int) Native.call(
                receive, endpoint, into.address(offset, length), length, into.descriptor, ANY_PEER, context);
    }

    /** Sends a message, whose bytes must stay as they are until it completes. */
    public int send(Region from, int offset, int length, long peer, long context) {
        return (int) Native.call(send, endpoint, from.address(offset, length), length, from.descriptor, peer, context);
    }

    /** Sends a copy of a message of at most {@link Traits#injectSize} bytes. No completion follows. */
    public int inject(Region from, int offset, int length, long peer) {
        return (int) Native.call(inject, endpoint, from.address(offset, length), length, peer);
    }

    /** Reads a peer's memory. It is fi_readmsg, as fi_read has more arguments than jffi passes without allocating. */
    public int read(Region into, int offset, int length, long peer, long address, long key, long context) {
        describe(into, offset, length, peer, address, key, context);
        return (int) Native.call(readMessage, endpoint, transfer.address, Abi.FI_COMPLETION);
    }

    /** Writes a peer's memory. It completes only once the bytes are there. */
    public int write(Region from, int offset, int length, long peer, long address, long key, long context) {
        describe(from, offset, length, peer, address, key, context);
        return (int)
                Native.call(writeMessage, endpoint, transfer.address, Abi.FI_COMPLETION | Abi.FI_DELIVERY_COMPLETE);
    }

    private void describe(Region own, int offset, int length, long peer, long address, long key, long context) {
        transfer.bytes
                .putLong(FiMsgRma.ADDR, peer)
                .putLong(FiMsgRma.CONTEXT, context)
                .putLong(LOCAL + Iovec.IOV_BASE, own.address(offset, length))
                .putLong(LOCAL + Iovec.IOV_LEN, length)
                .putLong(REMOTE + FiRmaIov.ADDR, address)
                .putLong(REMOTE + FiRmaIov.LEN, length)
                .putLong(REMOTE + FiRmaIov.KEY, key)
                .putLong(DESCRIPTOR, own.descriptor);
    }
}
