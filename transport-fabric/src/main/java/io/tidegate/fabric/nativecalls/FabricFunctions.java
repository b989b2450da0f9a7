package io.tidegate.fabric.nativecalls;

import org.jspecify.annotations.Nullable;

/**
 * The few functions of libfabric that have symbols, as {@link Symbols} binds them. A {@code long} stands for any
 * pointer. It is public only because JNR-FFI implements it from another class loader.
 */
public interface FabricFunctions {
    long fiDupinfo(long info);

    int fiFabric(long attributes, long result, long context);

    void fiFreeinfo(long info);

    int fiGetinfo(int version, @Nullable String node, @Nullable String service, long flags, long hints, long result);

    String fiStrerror(int code);

    int fiVersion();
}
