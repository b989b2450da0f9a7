package io.tidegate.benchmarks.product;

import io.tidegate.ConnectionManager;
import java.util.ArrayList;
import java.util.List;

/** Managers with default settings, which are closed together. It belongs to one thread. */
final class Managers implements AutoCloseable {
    private final List<ConnectionManager> opened = new ArrayList<>();

    ConnectionManager open() {
        ConnectionManager cm = ConnectionManager.open();
        opened.add(cm);
        return cm;
    }

    @Override
    public void close() {
        if (!opened.isEmpty()) {
            ConnectionManager last = opened.remove(opened.size() - 1);
            try (last) {
                close();
            }
        }
    }
}
