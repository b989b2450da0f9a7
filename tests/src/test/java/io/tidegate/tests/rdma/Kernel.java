package io.tidegate.tests.rdma;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** What the guest's kernel has seen. The product has no say in any of it. */
final class Kernel {
    /** The most that one RDMA packet holds. */
    static final int PACKET = 4096;

    static final int REMOTE_READ = 4;
    static final int REMOTE_WRITE_OR_ATOMIC = 2 | 8;

    private static final Path TRACE = Path.of("/sys/kernel/tracing/trace");
    private static final Pattern REGISTRATION = Pattern.compile("bytes=(\\d+) rights=0x(\\p{XDigit}+)");

    record Registration(long bytes, int rights) {}

    /** A card's counters at one moment. */
    record Counters(String card, long packets, long messages, long nanos) {
        /** A test has at most three lanes, and each sends under one heartbeat a second. */
        private static final int HEARTBEATS_A_SECOND = 3;

        static Counters of(String card) {
            return new Counters(card, counter(card, "rcvd_pkts"), counter(card, "rdma_recvs"), System.nanoTime());
        }

        Counters since() {
            Counters now = of(card);
            return new Counters(card, now.packets - packets, now.messages - messages, now.nanos - nanos);
        }

        /** Asserts that the card has since received enough packets for so many bytes. */
        void assertCarried(long bytes) {
            assertThat(since().packets).as("packets that %s received", card).isGreaterThanOrEqualTo(bytes / PACKET);
        }

        /** Asserts as much, and that far too few messages came to have held those bytes: so they were read. */
        void assertRead(long bytes) {
            assertCarried(bytes);
            Counters since = since();
            assertThat(since.messages - HEARTBEATS_A_SECOND * since.nanos / 1_000_000_000)
                    .as("messages that %s received, beside heartbeats", card)
                    .isLessThan(bytes / (16 << 10) / 4);
        }
    }

    private Kernel() {}

    static void forgetRegistrations() throws IOException {
        Files.writeString(TRACE, "");
    }

    static List<Registration> registrations() {
        return REGISTRATION
                .matcher(read(TRACE))
                .results()
                .map(found -> new Registration(Long.parseLong(found.group(1)), Integer.parseInt(found.group(2), 16)))
                .toList();
    }

    /** Returns the bytes that this process has pinned. */
    static long pinned() {
        return 1024 * Long.parseLong(read(Path.of("/proc/self/status")).replaceAll("(?s).*VmPin:\\s*(\\d+).*", "$1"));
    }

    private static long counter(String card, String name) {
        return Long.parseLong(read(Path.of("/sys/class/infiniband", card, "ports/1/hw_counters", name))
                .strip());
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
