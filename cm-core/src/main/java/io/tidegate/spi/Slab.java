package io.tidegate.spi;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * One piece of off-heap memory, which the core pools and cuts into blocks. It is unmapped only once its buffer and all
 * views of that are unreachable, so hold the slab for as long as native code may touch it. Thread-safe.
 */
public class Slab {
    private final ByteBuffer buffer;
    private final List<Runnable> onRetired = new ArrayList<>();
    private boolean retired;

    /**
     * Wraps memory.
     *
     * @param buffer a direct buffer, which is writable unless it is for {@link PullSource#map}
     */
    public Slab(ByteBuffer buffer) {
        this.buffer = buffer;
    }

    /** {@return the memory, shared by all users: use absolute indexes or a view, and never move its position} */
    public final ByteBuffer buffer() {
        return buffer;
    }

    /** Runs {@code action}, on any thread, once the core is done with this slab: the time to drop a registration. */
    public final void whenRetired(Runnable action) {
        synchronized (onRetired) {
            if (!retired) {
                onRetired.add(action);
                return;
            }
        }
        action.run();
    }

    /**
     * Called by the slab's owner when it will never use it again; a plugin retires only those that it never gave to the
     * core. A peer's abandoned read may still touch it.
     */
    public final void retire() {
        List<Runnable> actions;
        synchronized (onRetired) {
            retired = true;
            actions = List.copyOf(onRetired);
            onRetired.clear();
        }
        actions.forEach(Runnable::run);
    }
}
