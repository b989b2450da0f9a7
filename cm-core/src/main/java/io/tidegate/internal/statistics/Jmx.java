package io.tidegate.internal.statistics;

import io.tidegate.ConnectionManager;
import io.tidegate.Statistics;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.task.Helpers;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A manager's place in the platform MBean server. Starting that server takes over 100 ms, so the bean is registered a
 * moment after the manager opens, on a helper thread, and a brief program never pays for it. This class names no type
 * of {@code java.management}, which may be absent. Thread-safe.
 */
public final class Jmx {
    private static final Logger LOG = LoggerFactory.getLogger(ConnectionManager.class);
    private static final long DELAY_NANOS = 1_000_000_000;

    private final String id;
    private final Supplier<Statistics> statistics;
    private Runnable unregister = () -> {};
    private boolean closed;

    public Jmx(String id, Supplier<Statistics> statistics) {
        this.id = id;
        this.statistics = statistics;
    }

    public void registerSoon(Loop loop) {
        loop.execute(() -> loop.timer(() -> Helpers.run(this::register)).set(DELAY_NANOS));
    }

    public synchronized void close() {
        closed = true;
        unregister.run();
    }

    private void register() {
        if (ModuleLayer.boot().findModule("java.management").isEmpty()) {
            LOG.debug("statistics are not offered over JMX, as the module java.management is absent");
            return;
        }
        try {
            var bean = new StatisticsBean(id, statistics); // the slow part, which closing need not wait for
            synchronized (this) {
                if (!closed) {
                    bean.register();
                    unregister = bean::unregister;
                }
            }
        } catch (RuntimeException | LinkageError e) {
            LOG.warn("cannot offer statistics over JMX: {}; jmx=false stops the attempt", e.toString());
        }
    }
}
