package io.tidegate.benchmarks.peers;

import io.tidegate.benchmarks.trial.Contender;
import io.tidegate.benchmarks.trial.Meter;
import io.tidegate.benchmarks.trial.Script;
import io.tidegate.benchmarks.trial.Trial;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** ADIOS2's SST over TCP. Its modes are {@code whole} or {@code plane}, a slash, and {@code ON} or {@code OFF} for preloading; and then perhaps {@code /stock}. */
public final class Sst implements Contender {
    /** A stock malloc maps each step's buffers afresh, and the page faults then outweigh all else. */
    private static final Map<String, String> KEEP_MEMORY =
            Map.of("MALLOC_MMAP_MAX_", "0", "MALLOC_TRIM_THRESHOLD_", "4000000000", "MALLOC_ARENA_MAX", "1");

    @Override
    public void serve(Trial trial) throws Exception {
        try (Script reader = start(trial, "reader")) {
            reader.finish();
        }
    }

    @Override
    public Map<String, Double> drive(Trial trial) throws Exception {
        try (Script writer = start(trial, "writer")) {
            Map<String, Double> figures = Meter.steps(trial, writer::ask);
            writer.finish();
            return figures;
        }
    }

    private static Script start(Trial trial, String role) throws IOException {
        String[] mode = trial.mode().split("/", 3);
        // EVPath, under SST, would look for this host's other addresses.
        Map<String, String> environment = new HashMap<>(Map.of("ADIOS2_IP", "127.0.0.1"));
        if (mode.length < 3) {
            environment.putAll(KEEP_MEMORY);
        }
        return new Script(trial, "sst.py", environment, role, mode[0], mode[1], Meter.SIDE);
    }
}
