package io.tidegate.tests.rules;

import io.tidegate.spi.MemorySupplier;
import io.tidegate.spi.Slab;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/** A plugin that notes which threads ask it for memory. Thread-safe. */
public final class WatchedMemory implements MemorySupplier {
    static final Queue<String> CALLERS = new ConcurrentLinkedQueue<>();

    /** Installs it only for the managers that {@code opening} opens, through a new folder. */
    static <T> T installFor(Path folder, Supplier<T> opening) throws IOException {
        Path services = Files.createDirectories(folder.resolve("META-INF/services"));
        Files.writeString(services.resolve(MemorySupplier.class.getName()), WatchedMemory.class.getName());
        ClassLoader usual = Thread.currentThread().getContextClassLoader();
        try (var loader = new URLClassLoader(new URL[] {folder.toUri().toURL()}, usual)) {
            Thread.currentThread().setContextClassLoader(loader);
            return opening.get();
        } finally {
            Thread.currentThread().setContextClassLoader(usual);
        }
    }

    @Override
    public String name() {
        return "watched";
    }

    @Override
    public int priority() {
        return Integer.MAX_VALUE;
    }

    @Override
    public Slab allocate(int bytes, boolean outgoing) throws IOException {
        CALLERS.add(Thread.currentThread().getName());
        throw new IOException("it only watches");
    }
}
