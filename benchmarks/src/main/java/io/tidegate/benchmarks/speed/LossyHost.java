package io.tidegate.benchmarks.speed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.List;

/** A network namespace whose loopback drops 1% of its UDP datagrams, at random. It ends with this process at the latest. */
final class LossyHost implements AutoCloseable {
    private static final String SCRIPT = """
            set -e
            PATH=$PATH:/usr/sbin
            ip link set lo up
            nft 'table inet loss { chain in { type filter hook input priority 0; meta l4proto udp numgen random mod 100 0 drop; }; }'
            echo ready
            exec cat
            """;

    private final Process holder;

    LossyHost() throws IOException, TrialFailure {
        holder = new ProcessBuilder("unshare", "--user", "--map-root-user", "--net", "sh", "-c", SCRIPT)
                .redirectErrorStream(true)
                .start();
        String said = holder.inputReader(UTF_8).readLine();
        if (!"ready".equals(said)) {
            close();
            throw new TrialFailure("it takes ip, nft and a network namespace: " + said);
        }
    }

    /** Returns the words that run a command on it. */
    List<String> entry() {
        return List.of("nsenter", "--target", Long.toString(holder.pid()), "--user", "--net", "--preserve-credentials");
    }

    @Override
    public void close() {
        holder.destroy();
    }
}
