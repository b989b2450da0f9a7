package io.tidegate.internal.manager;

import io.tidegate.TidegateException;
import io.tidegate.spi.Connector;
import io.tidegate.spi.MemorySupplier;
import io.tidegate.spi.Plugin;
import io.tidegate.spi.Transport;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/** One manager's instances of the installed plugins, each role ranked by priority. */
record Plugins(List<Connector> connectors, List<Transport> transports, List<MemorySupplier> suppliers) {
    static Plugins load() {
        Map<Class<?>, Plugin> found = new LinkedHashMap<>();
        Stream.of(load(Connector.class), load(Transport.class), load(MemorySupplier.class))
                .<Plugin>flatMap(List::stream)
                .forEach(plugin -> found.putIfAbsent(plugin.getClass(), plugin));
        for (Plugin plugin : List.copyOf(found.values())) {
            plugin.companions().forEach(companion -> found.putIfAbsent(companion.getClass(), companion));
        }
        var plugins = new Plugins(
                ranked(found.values(), Connector.class),
                ranked(found.values(), Transport.class),
                ranked(found.values(), MemorySupplier.class));
        if (plugins.connectors.isEmpty() || plugins.transports.isEmpty()) {
            throw new TidegateException(
                    "no transport is installed; put one on the class path or the module path, and if"
                            + " jars are merged, merge their META-INF/services files too");
        }
        return plugins;
    }

    List<Plugin> all() {
        return Stream.of(connectors, transports, suppliers)
                .<Plugin>flatMap(List::stream)
                .toList();
    }

    private static <P extends Plugin> List<P> load(Class<P> role) {
        // The context's loader may be a framework's, which cannot see the jars beside this one.
        List<P> found = load(ServiceLoader.load(role));
        return found.isEmpty() ? load(ServiceLoader.load(role, role.getClassLoader())) : found;
    }

    private static <P extends Plugin> List<P> load(ServiceLoader<P> loader) {
        List<P> found = new ArrayList<>();
        loader.forEach(found::add);
        return found;
    }

    private static <P extends Plugin> List<P> ranked(Collection<Plugin> found, Class<P> role) {
        return found.stream()
                .filter(role::isInstance)
                .map(role::cast)
                .sorted(Comparator.comparingInt(Plugin::priority).reversed())
                .toList();
    }
}
