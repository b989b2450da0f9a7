package io.tidegate.micrometer;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.tidegate.ConnectionManager;
import io.tidegate.Task;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives a registry meters for each of a manager's streams and subscribers, and for its pulls and memory. They follow the
 * manager's {@linkplain ConnectionManager#statistics() statistics} once a second, so a scrape never waits for the manager.
 *
 * <pre>{@code
 * new TidegateMetrics(cm).bindTo(registry);
 * }</pre>
 *
 * <p><b>Threads.</b> Any thread may call any method.
 *
 * <p><b>Ownership.</b> Closing it removes its meters. Once the manager is closed, they keep their last values.
 */
public final class TidegateMetrics implements MeterBinder, AutoCloseable {
    private static final Duration PERIOD = Duration.ofSeconds(1);

    private final ConnectionManager manager;
    private final Tags tags;
    private final List<RegisteredMeters> registries = new ArrayList<>();
    private @Nullable Task refreshing;

    /**
     * Makes the meters of a manager.
     *
     * @param manager the only one whose meters go to these registries
     */
    public TidegateMetrics(ConnectionManager manager) {
        this(manager, Tags.empty());
    }

    /**
     * Makes the meters of one manager among several.
     *
     * @param manager the manager
     * @param tags further tags for all its meters, which tell them from the other managers'
     */
    public TidegateMetrics(ConnectionManager manager, Iterable<Tag> tags) {
        this.manager = manager;
        this.tags = Tags.of(tags);
    }

    @Override
    public synchronized void bindTo(MeterRegistry registry) {
        registries.add(new RegisteredMeters(registry));
        refreshing = refreshing != null ? refreshing : manager.every(PERIOD, this::refresh);
        refresh();
    }

    /** Removes its meters. Closing twice is harmless. */
    @Override
    public void close() {
        Task stopped;
        synchronized (this) {
            stopped = refreshing;
            refreshing = null;
            registries.forEach(meters -> meters.update(List.of()));
            registries.clear();
        }
        if (stopped != null) {
            stopped.close();
        }
    }

    private synchronized void refresh() {
        List<Reading> readings = Readings.of(manager.statistics(), tags);
        registries.forEach(meters -> meters.update(readings));
    }
}
