package io.tidegate.benchmarks.product;

import io.tidegate.benchmarks.trial.Tick;
import java.util.concurrent.atomic.LongAdder;

/** An event that counts how often its content is read, which each encoding of it has to do. */
public record Counted(Tick tick) {
    static final LongAdder READS = new LongAdder();

    @Override
    public Tick tick() {
        READS.increment();
        return tick;
    }
}
