package io.tidegate.fabric.libfabric;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * The peers towards which the fabric has lately failed under a working connection. Thread-safe.
 *
 * <p>After one failure, a new probe decides. A second shows that the probe misses what is wrong, so the fabric is then
 * passed over for a while, if there is anything to take its place.
 */
final class FailedPeers {
    static final long MEMORY = TimeUnit.MINUTES.toNanos(10);

    private final Map<String, Failure> byAddress = new HashMap<>();

    private record Failure(String reason, long at, boolean repeated) {}

    synchronized void note(String address, String reason, long now) {
        forgetOld(now);
        byAddress.put(address, new Failure(reason, now, byAddress.containsKey(address)));
    }

    /** Returns the latest reason, if the fabric is to be passed over for this peer. */
    synchronized Optional<String> repeated(String address, long now) {
        forgetOld(now);
        return Optional.ofNullable(byAddress.get(address))
                .filter(Failure::repeated)
                .map(Failure::reason);
    }

    private void forgetOld(long now) {
        byAddress.values().removeIf(failure -> now - failure.at > MEMORY);
    }
}
