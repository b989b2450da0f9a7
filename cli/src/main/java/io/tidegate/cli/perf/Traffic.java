package io.tidegate.cli.perf;

import io.tidegate.Block;
import io.tidegate.TidegateException;
import io.tidegate.cli.base.Checksum;

/** What the two ends send, and how each checks it. On every stream, events are numbered from 0. */
final class Traffic {
    static final String PINGS = "perf.pings";
    static final String ECHOES = "perf.echoes";
    static final String EVENTS = "perf.events";
    static final String BLOCKS = "perf.blocks";

    static final int SMALL_BYTES = 4 * Long.BYTES;
    static final int BLOCK_BYTES = 8 << 20;

    private static final long ODD = 0x9E3779B97F4A7C15L;

    /** A small event, whose other fields follow from its number. */
    record Small(long number, long a, long b, long c) {
        static Small of(long number) {
            return new Small(number, number * ODD, ~number, (number + 1) * -ODD);
        }

        void check(long expected) {
            checkNumber(number, expected);
            if (!equals(of(number))) {
                throw new TidegateException("event " + number + " arrived damaged: " + this);
            }
        }
    }

    /** A large event. */
    record Large(long number, long checksum, Block bytes) {
        void check(long expected) {
            checkNumber(number, expected);
            if (bytes.length() != BLOCK_BYTES || Checksum.of(bytes) != checksum) {
                throw new TidegateException("block " + number + " arrived damaged: it does not match its checksum");
            }
        }
    }

    private Traffic() {}

    private static void checkNumber(long number, long expected) {
        if (number != expected) {
            throw new TidegateException(
                    number == 0
                            ? "a second perf has dialled the same listener; run one at a time"
                            : "event " + number + " arrived in place of event " + expected);
        }
    }
}
