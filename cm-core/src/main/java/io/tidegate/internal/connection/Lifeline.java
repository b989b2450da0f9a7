package io.tidegate.internal.connection;

import io.tidegate.internal.loop.Deadline;
import io.tidegate.spi.Wire;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;

/**
 * A connection's socket, and its proof of life. It belongs to the loop, but for {@link #ring} and {@link #longPauses}.
 *
 * <p>Unless the link has taken the socket, a zero byte on it is both a heartbeat and a doorbell. Any others
 * are the peer's last words, in UTF-8: why it gives up on a link that may no longer carry a goodbye. Silence is counted in
 * beats that really ran, so that a pause of this process is never blamed on the peer.
 */
final class Lifeline {
    private static final int BEATS_PER_TIMEOUT = 8;
    private static final long SHORTEST_BEAT_NANOS = 1_000_000;
    private static final long LONGEST_BEAT_NANOS = 5_000_000_000L;

    private static final int MOST_LAST_WORDS = 2048;

    private final Wire wire;
    private final ByteArrayOutputStream lastWords = new ByteArrayOutputStream(0);
    private final long timeoutNanos;
    private final long beatNanos;
    private final ByteBuffer in = ByteBuffer.allocateDirect(256);
    private final ByteBuffer bell = ByteBuffer.allocateDirect(1);
    private final long longPauseNanos;
    private volatile Beat lastBeat;
    private boolean heard;
    private long silentNanos;

    private record Beat(long at, long pausesBefore) {}

    Lifeline(Wire wire, Duration ownTimeout, Duration peersTimeout, long now) {
        longPauseNanos = Deadline.nanos(peersTimeout) / 2;
        lastBeat = new Beat(now, 0);
        this.wire = wire;
        this.timeoutNanos = Deadline.nanos(ownTimeout);
        long shorter = Math.min(timeoutNanos, Deadline.nanos(peersTimeout));
        this.beatNanos = Math.max(SHORTEST_BEAT_NANOS, Math.min(shorter / BEATS_PER_TIMEOUT, LONGEST_BEAT_NANOS));
    }

    long beatNanos() {
        return beatNanos;
    }

    void heard() {
        heard = true;
    }

    /** Counts the times between two beats, or since the last, that came near the peer's timeout. */
    long longPauses(long now) {
        Beat last = lastBeat;
        return last.pausesBefore + (now - last.at > longPauseNanos ? 1 : 0);
    }

    /** Counts one beat, and returns whether the peer has been silent for too long. */
    boolean beatFindsSilence(long now) {
        lastBeat = new Beat(now, longPauses(now));
        silentNanos = heard ? 0 : silentNanos + beatNanos;
        heard = false;
        return silentNanos >= timeoutNanos;
    }

    void read() throws IOException {
        int count = wire.read(in.clear());
        if (count < 0) {
            throw new EOFException();
        }
        heard |= count > 0;
        for (int i = 0; i < count; i++) {
            if (in.get(i) != 0 && lastWords.size() < MOST_LAST_WORDS) {
                lastWords.write(in.get(i));
            }
        }
    }

    /** Returns what the peer said before the socket ended, or nothing. */
    String lastWords() {
        return lastWords.toString(StandardCharsets.UTF_8);
    }

    /** Says why this end is about to close, as far as the socket has room. */
    synchronized void sayLastWords(String reason) {
        try {
            wire.write(ByteBuffer.wrap(reason.getBytes(StandardCharsets.UTF_8)));
        } catch (IOException e) {
            return;
        }
    }

    /** From any thread. A full socket needs no more ringing, and a broken one is noticed by reading. */
    synchronized void ring() {
        try {
            wire.write(bell.clear());
        } catch (IOException e) {
            return;
        }
    }
}
