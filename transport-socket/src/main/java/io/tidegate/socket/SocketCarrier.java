package io.tidegate.socket;

import io.tidegate.spi.Carrier;
import io.tidegate.spi.CarrierHost;
import io.tidegate.spi.LinkSetup;
import io.tidegate.spi.PullChunk;
import io.tidegate.spi.Terms;
import io.tidegate.spi.UnavailableException;

/** Makes socket links, and turns the scheduler's chunks into grants on them. The loop owns it, but for the flag. */
final class SocketCarrier implements Carrier {
    static final int DEFAULT_PIGGYBACK_LIMIT = 64 << 10;
    static final int HIGHEST_PIGGYBACK_LIMIT = 1 << 20;

    private static final int GRANTS_PER_POLL = 64;

    private final CarrierHost host;
    private volatile boolean pullsChanged;

    /** Whether time alone will admit a chunk, at {@link #due}. The clock is read only while this holds. */
    private boolean timed;

    private long due;

    SocketCarrier(CarrierHost host) {
        this.host = host;
    }

    @Override
    public LinkSetup prepare(String provider, Terms terms) throws UnavailableException {
        int limit = terms.piggybackLimit().orElse(DEFAULT_PIGGYBACK_LIMIT);
        if (limit > HIGHEST_PIGGYBACK_LIMIT) {
            throw new UnavailableException("piggyback-limit is " + limit + " bytes, and sockets allow at most "
                    + HIGHEST_PIGGYBACK_LIMIT + ". Lower it: larger events are sent all the same, as pulls");
        }
        return linkHost -> new SocketLink(linkHost, limit, this::askAgain, System::nanoTime);
    }

    @Override
    public boolean poll() {
        if (nanosUntilAsking() > 0) {
            return false;
        }
        pullsChanged = false;
        for (int granted = 0; granted < GRANTS_PER_POLL; granted++) {
            PullChunk chunk = host.nextChunk();
            if (chunk == null) {
                long wait = host.nanosUntilNextChunk();
                timed = wait != Long.MAX_VALUE;
                due = timed ? System.nanoTime() + wait : 0;
                return granted > 0;
            }
            ((GrantedChunks.Incoming) chunk.source()).grant(chunk);
        }
        askAgain();
        return true;
    }

    @Override
    public long prepareToSleep() {
        return nanosUntilAsking();
    }

    @Override
    public void pullsChanged() {
        askAgain();
        host.wakeLoop();
    }

    private void askAgain() {
        pullsChanged = true;
    }

    private long nanosUntilAsking() {
        if (pullsChanged) {
            return 0;
        }
        return timed ? Math.max(0, due - System.nanoTime()) : Long.MAX_VALUE;
    }
}
