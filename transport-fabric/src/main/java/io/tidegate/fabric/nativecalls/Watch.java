package io.tidegate.fabric.nativecalls;

import io.tidegate.fabric.nativecalls.Abi.Pollfd;

/** A wait for a file descriptor to become readable. One thread waits; another may cancel. */
public final class Watch {
    private final CFunctions c = Libc.functions();
    private final int event;
    private final NativeBuffer descriptors = new NativeBuffer(2 * Pollfd.BYTES);
    private final NativeBuffer one = new NativeBuffer(Long.BYTES);

    /** Prepares to watch a descriptor, which stays its owner's. */
    public Watch(int descriptor) throws FabricException {
        event = c.eventfd(0, Abi.EFD_CLOEXEC | Abi.EFD_NONBLOCK);
        if (event < 0) {
            throw new FabricException("eventfd failed: " + c.strerror(Native.errno()));
        }
        descriptors.bytes.putInt(Pollfd.FD, descriptor).putShort(Pollfd.EVENTS, (short) Abi.POLLIN);
        descriptors.bytes.putInt(Pollfd.BYTES + Pollfd.FD, event);
        descriptors.bytes.putShort(Pollfd.BYTES + Pollfd.EVENTS, (short) Abi.POLLIN);
        one.bytes.putLong(0, 1);
    }

    /** Blocks until the descriptor is readable, a signal arrives, or the watch is cancelled. */
    public void await() {
        c.poll(descriptors.address, 2, -1);
    }

    /** Ends this wait and every later one. */
    public void cancel() {
        c.write(event, one.address, Long.BYTES);
    }

    /** Frees the watch, once nobody waits. */
    public void close() {
        c.close(event);
    }
}
