package io.tidegate.tests.support;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Two test hosts, in network namespaces that end with this object. Link n joins 10.n.0.1 on the left to 10.n.0.2 on the right. */
public final class Hosts implements AutoCloseable {
    private static final String HOLD = "echo ready; exec cat";

    public final Host left;
    public final Host right;
    private final List<Child> children = new ArrayList<>();
    private int links;

    /** One of the two. */
    public record Host(long pid) {
        /** Returns the words that run a command there. */
        public String[] entry() {
            return new String[] {
                "env",
                "--unset=FI_TCP_IFACE",
                "nsenter",
                "--target",
                Long.toString(pid),
                "--user",
                "--net",
                "--preserve-credentials"
            };
        }

        public String run(String script) {
            return Child.command("sh", "-ec", "PATH=$PATH:/usr/sbin; " + script)
                    .under(entry())
                    .start()
                    .awaitSuccess()
                    .out();
        }

        /** Applies an nftables rule to what arrives. */
        public void filter(String rule) {
            run("nft 'table inet test { chain in { type filter hook input priority 0; " + rule + "; }; }'");
        }

        public void unfilter() {
            run("nft flush ruleset");
        }

        /** Returns how many bytes it has sent on a link, with all their headers. */
        public long sent(int link) {
            return Long.parseLong(
                    run("sed -n 's/.*link" + link + ": *//p' /proc/net/dev").split(" +")[8]);
        }
    }

    public Hosts() {
        assumeTrue(
                Child.command(
                                        "sh",
                                        "-c",
                                        "PATH=$PATH:/usr/sbin; unshare --user --map-root-user --net sh -c 'ip link && nft list ruleset'")
                                .start()
                                .awaitExit()
                        == 0,
                "it needs ip, nft and a network namespace");
        left = new Host(hold(Child.command("unshare", "--user", "--map-root-user", "--net", "sh", "-c", HOLD))
                .pid());
        right = new Host(
                hold(Child.command("unshare", "--net", "sh", "-c", HOLD).under(left.entry()))
                        .pid());
    }

    /** Adds a link. */
    public Hosts wire() {
        left.run("ip link add name left type veth peer name right");
        return configure();
    }

    /** Adds a link that delays each packet, by a further random time that reorders them. */
    public Hosts wire(int delayMillis, int jitterMillis) {
        String line = Path.of(System.getProperty("tidegate.root"), "scripts/lib/delay_line.py")
                .toString();
        hold(Child.command("python3", line, "" + delayMillis, "" + jitterMillis).under(left.entry()));
        return configure();
    }

    @Override
    public void close() {
        children.forEach(Child::close);
    }

    private Hosts configure() {
        String setUp =
                "ip link set lo up; ip link set %1$s name link%2$d; ip addr add 10.%2$d.0.%3$d/24 dev link%2$d; ip link set link%2$d up";
        left.run("ip link set right netns " + right.pid + "; " + setUp.formatted("left", ++links, 1));
        right.run(setUp.formatted("right", links, 2));
        return this;
    }

    private Child hold(Child.Builder builder) {
        Child child = builder.start();
        children.add(child);
        child.awaitOut("ready");
        return child;
    }
}
