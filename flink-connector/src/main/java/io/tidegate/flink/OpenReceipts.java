package io.tidegate.flink;

import io.tidegate.Receipt;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The receipts of one split's events, until a checkpoint that holds their effects is complete. It belongs to the task's thread. */
final class OpenReceipts {
    private final NavigableMap<Long, List<Receipt>> byCheckpoint = new TreeMap<>();
    private List<Receipt> recent = new ArrayList<>();

    void add(Receipt receipt) {
        recent.add(receipt);
    }

    void checkpointTaken(long checkpoint) {
        if (!recent.isEmpty()) {
            byCheckpoint.put(checkpoint, recent);
            recent = new ArrayList<>();
        }
    }

    /** A checkpoint also covers the events of earlier ones, which may have failed or gone unannounced. */
    void checkpointCompleted(long checkpoint) {
        Collection<List<Receipt>> covered =
                byCheckpoint.headMap(checkpoint, true).values();
        covered.forEach(receipts -> receipts.forEach(Receipt::done));
        covered.clear();
    }

    boolean isEmpty() {
        return recent.isEmpty() && byCheckpoint.isEmpty();
    }
}
