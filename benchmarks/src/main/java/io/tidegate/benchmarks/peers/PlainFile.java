package io.tidegate.benchmarks.peers;

import io.tidegate.benchmarks.trial.Meter;
import io.tidegate.benchmarks.trial.Trial;
import io.tidegate.benchmarks.trial.Work;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Set;

/** The limit for a log of large payloads: in mode {@code write}, one thread appends them to a file, and syncs at the end of each turn. */
public final class PlainFile extends Peer {
    public PlainFile() {
        super(Map.of("write", Set.of(Work.BULK)));
    }

    @Override
    void far(Trial trial) {
        // The near process does everything.
    }

    @Override
    Map<String, Double> near(Trial trial) throws Exception {
        var source = new Source(trial);
        try (FileChannel file = FileChannel.open(
                trial.folder().resolve("plain"), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            return Meter.throughput(trial, new Meter.Flow() {
                @Override
                public void send(long first, long last) throws IOException {
                    for (long number = first; number <= last; number++) {
                        for (ByteBuffer payload = source.payload(number).slice(0, trial.bytes());
                                payload.hasRemaining(); ) {
                            file.write(payload);
                        }
                    }
                }

                @Override
                public void awaitChecked(long last) throws IOException {
                    file.force(false);
                }
            });
        }
    }
}
