package io.tidegate.tests.chaos;

import io.tidegate.ConnectionManager;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Measures what this process holds. */
final class Usage {
    static final String HEAP = "heap";
    static final String DIRECT = "closed-direct";

    /** Pools that grow on demand and shrink slowly. They are counted once the manager has closed. */
    private static final String ELASTIC = "tidegate-(deliver|helper|notices|open).*";

    private Usage() {}

    /** With every stream connected and drained. Slabs stay pooled, so they count only while they are in use. */
    static Map<String, Long> idle(ConnectionManager manager) throws IOException, ReflectiveOperationException {
        System.gc();
        Map<String, Long> usage = new TreeMap<>();
        usage.put(HEAP, ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed());
        usage.put("send-memory", manager.statistics().sendMemoryUsed());
        usage.put("receive-memory", manager.statistics().receiveMemoryUsed());
        usage.put("descriptors", files(Path.of("/proc/self/fd")));
        usage.put("threads", threads().filter(name -> !name.matches(ELASTIC)).count());
        usage.put("registrations", registrations());
        usage.put("ring-mappings", mappings("-ring-"));
        return usage;
    }

    /** With no manager open. */
    static Map<String, Long> closed() throws IOException, ReflectiveOperationException {
        System.gc();
        return Map.of(
                "closed-threads",
                threads().filter(name -> name.startsWith("tidegate-")).count(),
                "closed-registrations",
                registrations(),
                DIRECT,
                buffers("direct"),
                "closed-mapped",
                buffers("mapped"));
    }

    static long files(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.count();
        }
    }

    private static long buffers(String kind) {
        return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .filter(pool -> pool.getName().equals(kind))
                .mapToLong(BufferPoolMXBean::getMemoryUsed)
                .sum();
    }

    private static Stream<String> threads() {
        return Thread.getAllStackTraces().keySet().stream().map(Thread::getName);
    }

    private static long mappings(String part) throws IOException {
        return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.contains(part))
                .count();
    }

    /** libfabric's regions, but for those that lie unused in the bounded cache. No API tells of them. */
    private static long registrations() throws ReflectiveOperationException {
        Class<?> hook = Class.forName("io.tidegate.fabric.libfabric.ExitHook");
        long count = 0;
        for (Object port : List.copyOf((Set<?>) field(hook, "OPEN").get(null))) {
            Set<?> regions = new HashSet<>((Set<?>) read(read(port, "endpoint"), "regions"));
            var cache = (Map<?, ?>) read(read(port, "registrations"), "cache");
            for (Object lease : List.copyOf(cache.values())) {
                if (read(lease, "users").equals(0)) {
                    regions.remove(read(lease, "region"));
                }
            }
            count += regions.size();
        }
        return count;
    }

    private static Object read(Object owner, String name) throws ReflectiveOperationException {
        return field(owner.getClass(), name).get(owner);
    }

    private static Field field(Class<?> type, String name) throws NoSuchFieldException {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }
}
