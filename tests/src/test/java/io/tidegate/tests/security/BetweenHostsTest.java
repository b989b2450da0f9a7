package io.tidegate.tests.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tidegate.tests.cli.CommandFixture;
import io.tidegate.tests.support.Child;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two test hosts, in network namespaces, whose one link has only link-local addresses and another name at each end. */
class BetweenHostsTest extends CommandFixture {
    private static final String SCRIPT = """
            set -e
            trap 'kill $(jobs -p) 2>/dev/null || :' EXIT
            await() { for _ in $(seq 600); do eval "$1" && return; sleep 0.1; done; exit 2; }
            unshare --net sleep 150 & other=$!
            await '[ "$(readlink /proc/$other/ns/net)" != "$(readlink /proc/$$/ns/net)" ]'
            there="nsenter --target $other --net"
            ip link add name left type veth peer name right netns $other
            ip link set left addrgenmode none up; ip addr add fe80::1/64 dev left nodad
            $there ip link set right addrgenmode none up; $there ip addr add fe80::2/64 dev right nodad
            dumpcap -q -i left -w capture 2>capture.log & capture=$!
            await '[ -s capture ]'
            export TIDEGATE_ATTRS="fabric.shm-dir=absent, $1"
            tidegate pub notes notes.jsonl --listen left:7000 --contact-file contact &
            publisher=$!
            $there tidegate sub notes --from ./contact
            wait $publisher
            # A last packet that anyone can read shows that the capture has all that went before.
            $there bash -c 'echo end-of-capture > /dev/udp/fe80::1%right/9'
            await 'grep -qa end-of-capture capture'
            """;

    @ParameterizedTest
    @CsvSource({"jmx=false, false", "encrypt=never, true"})
    void aLinkLocalContactCanBeDialledAndTheLinkShowsNoEventUnlessBothEndsAllowIt(String settings, boolean readable)
            throws IOException {
        assumeTrue(
                shell("command -v dumpcap ip && unshare --user --map-root-user --net true")
                                .awaitExit()
                        == 0,
                "it needs dumpcap, ip and a network namespace");
        String events = write("notes.jsonl", "{\"text\":\"the launch code is 0000\"}\n");
        write("hosts.sh", SCRIPT);

        Child hosts = shell("exec unshare --user --map-root-user --net bash hosts.sh " + settings);

        assertThat(hosts.awaitSuccess().out()).isEqualTo(events);
        assertThat(Files.readString(folder.resolve("capture"), StandardCharsets.ISO_8859_1))
                .contains("TIDEGATE")
                .matches(capture -> capture.contains("the launch code") == readable, "readable: " + readable);
    }
}
