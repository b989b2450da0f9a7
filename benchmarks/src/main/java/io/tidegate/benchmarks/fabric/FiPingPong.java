package io.tidegate.benchmarks.fabric;

import io.tidegate.benchmarks.trial.Contender;
import io.tidegate.benchmarks.trial.Meter;
import io.tidegate.benchmarks.trial.Rendezvous;
import io.tidegate.benchmarks.trial.Tick;
import io.tidegate.benchmarks.trial.Trial;
import io.tidegate.benchmarks.trial.Work;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Round trips by libfabric's {@code fi_pingpong}, on an RDM endpoint as Tidegate's are. The tool takes a count, not a
 * time, and its clock includes connecting. So it runs once for the cost of connecting, and then with ever more trips
 * until they fill the time. No count is fixed, since a trip takes a thousand times as long where both ends share a core.
 */
public final class FiPingPong implements Contender {
    /** The most by which one run's trips are multiplied for the next. */
    private static final int GROWTH = 16;

    /** The last two columns: microseconds for one way, and millions of those a second. */
    private static final Pattern RESULT = Pattern.compile("(?m)^" + Tick.BYTES + " .* ([0-9.]+) +[0-9.]+ *$");

    @Override
    public void serve(Trial trial) throws Exception {
        for (int run = 0; ; run++) {
            long trips = Long.parseLong(Rendezvous.await(trial, run + ".trips"));
            if (trips == 0) {
                return;
            }
            int port;
            try (var probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                port = probe.getLocalPort();
            }
            Path output = trial.folder().resolve(run + ".far");
            Process server = start(trial, trips, output, "-B", Integer.toString(port));
            try {
                while (server.isAlive() && !isListening(port)) {
                    Thread.sleep(5);
                }
                Rendezvous.tell(trial, run + ".port", Integer.toString(port));
                finish(server, output);
            } finally {
                server.destroy();
            }
        }
    }

    @Override
    public Map<String, Double> drive(Trial trial) throws Exception {
        if (trial.work() != Work.ROUND_TRIP) {
            throw new IllegalArgumentException("fi_pingpong measures round trips, not " + trial.work());
        }
        double connecting = micros(trial, 0, 1);
        // The trips must also outweigh the connecting, whose time varies.
        double wanted = Math.max(trial.measured().toNanos() / 1e3, connecting);
        long trips = GROWTH;
        for (int run = 1; ; run++) {
            double spent = micros(trial, run, trips) - connecting;
            if (spent >= wanted) {
                Rendezvous.tell(trial, (run + 1) + ".trips", "0");
                return Map.of(Meter.MEAN, spent / (trips - 1));
            }
            trips = (long) (trips * Math.min(GROWTH, 1.5 * wanted / Math.max(spent, 1)));
        }
    }

    /** Returns how long a whole run took. */
    private static double micros(Trial trial, int run, long trips) throws Exception {
        Rendezvous.tell(trial, run + ".trips", Long.toString(trips));
        Path output = trial.folder().resolve(run + ".near");
        Process client = start(trial, trips, output, "-P", Rendezvous.await(trial, run + ".port"), "127.0.0.1");
        try {
            String printed = finish(client, output);
            Matcher result = RESULT.matcher(printed);
            if (!result.find()) {
                throw new IOException("fi_pingpong printed no result: " + printed);
            }
            return 2 * trips * Double.parseDouble(result.group(1));
        } finally {
            client.destroy();
        }
    }

    /** The tool spins for ever on a dead peer, so it gets a time limit that holds even if this JVM is killed. */
    private static Process start(Trial trial, long trips, Path output, String... role) throws IOException {
        List<String> command = new ArrayList<>(
                List.of("timeout", "-k", "1", Long.toString(trial.longest().toSeconds()), "fi_pingpong"));
        command.addAll(List.of("-p", trial.mode(), "-e", "rdm"));
        command.addAll(List.of("-S", Integer.toString(Tick.BYTES), "-I", Long.toString(trips)));
        command.addAll(List.of(role));
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile());
        builder.environment().put("FI_TCP_IFACE", "lo");
        builder.environment().put("LD_PRELOAD", Library.name());
        return builder.start();
    }

    private static String finish(Process tool, Path output) throws IOException, InterruptedException {
        int status = tool.waitFor();
        String printed = Files.readString(output);
        if (status != 0) {
            throw new IOException("fi_pingpong ended with status " + status + ": " + printed);
        }
        return printed;
    }

    /** The server accepts just one connection, and the client tries just once. */
    private static boolean isListening(int port) throws IOException {
        return Files.readString(Path.of("/proc/net/tcp")).contains(":%04X 00000000:0000 0A ".formatted(port));
    }
}
