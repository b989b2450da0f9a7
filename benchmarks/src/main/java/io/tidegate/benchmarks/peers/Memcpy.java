package io.tidegate.benchmarks.peers;

import io.tidegate.benchmarks.trial.Meter;
import io.tidegate.benchmarks.trial.Trial;
import io.tidegate.benchmarks.trial.Work;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;

/** The limit for large payloads: in mode {@code copy}, one thread copies between two pre-touched direct buffers. */
public final class Memcpy extends Peer {
    public Memcpy() {
        super(Map.of("copy", Set.of(Work.BULK)));
    }

    @Override
    void far(Trial trial) {
        // The near process does everything.
    }

    @Override
    Map<String, Double> near(Trial trial) throws Exception {
        var source = new Source(trial);
        ByteBuffer target = Messages.allocate(trial.bytes());
        return Meter.throughput(trial, new Meter.Flow() {
            @Override
            public void send(long first, long last) {
                for (long number = first; number <= last; number++) {
                    target.put(0, source.payload(number), 0, trial.bytes());
                    trial.payload().check(target, number, trial.bytes());
                }
            }

            @Override
            public void awaitChecked(long last) {
                // Each copy was checked as it was made.
            }
        });
    }
}
