package io.tidegate.fabric.nativecalls;

import static io.tidegate.fabric.nativecalls.Native.MEMORY;

import io.tidegate.fabric.nativecalls.Abi.FiOps;
import io.tidegate.fabric.nativecalls.Abi.Fid;

/** What libfabric's inline functions do: find a function in one of an object's tables, and call it. */
final class Fids {
    private Fids() {}

    static long function(long object, int table, int entry) {
        return MEMORY.getLong(MEMORY.getLong(object + table) + entry);
    }

    static int bind(long object, long other, long flags) {
        return (int) Native.call(function(object, Fid.OPS, FiOps.BIND), object, other, flags);
    }

    static int control(long object, int command, long argument) {
        return (int) Native.call(function(object, Fid.OPS, FiOps.CONTROL), object, command, argument);
    }

    /** Closes an object, if there is one. A provider that refuses keeps it, and there is nothing more to try. */
    static void close(long object) {
        if (object != 0) {
            Native.callCold(function(object, Fid.OPS, FiOps.CLOSE), object);
        }
    }
}
