package io.tidegate.fabric.nativecalls;

import static io.tidegate.fabric.nativecalls.Native.MEMORY;

import io.tidegate.fabric.nativecalls.Abi.FiInfo;
import java.util.ArrayList;
import java.util.List;

/** What {@code fi_getinfo} returned: an answer for each device and address. One thread uses it. */
public final class InfoList implements AutoCloseable {
    private final Libfabric library;
    private final long first;

    InfoList(Libfabric library, long first) {
        this.library = library;
        this.first = first;
    }

    /** Returns the answers in the provider's order, which may be none. They are valid until this is closed. */
    public List<Info> all() {
        List<Info> all = new ArrayList<>();
        for (long next = first; next != 0; next = MEMORY.getLong(next + FiInfo.NEXT)) {
            all.add(new Info(library, next));
        }
        return all;
    }

    @Override
    public void close() {
        library.functions.fiFreeinfo(first);
    }
}
