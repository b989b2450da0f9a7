package io.tidegate.fabric.libfabric;

import io.tidegate.attr.Units;
import io.tidegate.fabric.nativecalls.Libc;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * How much this process may pin, and has pinned. The kernel is asked each time, as providers and other managers pin
 * too, and registering is slow in any case.
 *
 * @param limit in bytes, or {@link Long#MAX_VALUE}
 */
record LockedMemory(long limit, long pinned) {
    static final LockedMemory UNLIMITED = new LockedMemory(Long.MAX_VALUE, 0);

    /** ofi_rxm pins another pool of this size for every eighth peer, and refuses the peer if it cannot. */
    private static final long PROVIDER_POOL = 18 << 20;

    private static final long CAP_IPC_LOCK = 1L << 14;

    static LockedMemory now() {
        long limit = Libc.lockedMemoryLimit();
        if (limit == Long.MAX_VALUE) {
            return UNLIMITED;
        }
        try {
            return of(limit, Files.readAllLines(Path.of("/proc/self/status"), StandardCharsets.ISO_8859_1), ownsHost());
        } catch (IOException e) {
            return new LockedMemory(limit, 0);
        }
    }

    /** Reads the lines of {@code /proc/self/status}. A privileged process is not held to its limit, unless its
     * privilege is only that of a user namespace. */
    static LockedMemory of(long limit, List<String> status, boolean ownsHost) {
        return ownsHost && (field(status, "CapEff:", 16) & CAP_IPC_LOCK) != 0
                ? UNLIMITED
                : new LockedMemory(limit, 1024 * field(status, "VmPin:", 10));
    }

    /** Returns the bytes that slabs may still take, which is negative once the provider's reserve is touched. */
    long room() {
        return limit - pinned - Math.min(PROVIDER_POOL, limit / 3);
    }

    /** Tells whether the provider may have failed to pin its next pool. */
    boolean isTight() {
        return limit - pinned < PROVIDER_POOL;
    }

    /** Names the limit and the remedy, to follow the words of a failure; or nothing, if there is no limit. */
    String remark() {
        return limit == Long.MAX_VALUE
                ? ""
                : "; the locked-memory limit is " + Units.formatSize(limit) + ": raise it with ulimit -l";
    }

    /** Only the first user namespace has this number. */
    private static boolean ownsHost() throws IOException {
        return Files.readSymbolicLink(Path.of("/proc/self/ns/user")).toString().equals("user:[4026531837]");
    }

    private static long field(List<String> status, String name, int radix) {
        return status.stream()
                .filter(line -> line.startsWith(name))
                .mapToLong(line -> Long.parseUnsignedLong(
                        line.substring(name.length()).replace("kB", "").strip(), radix))
                .findFirst()
                .orElse(0);
    }
}
