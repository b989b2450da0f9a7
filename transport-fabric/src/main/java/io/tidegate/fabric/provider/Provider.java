package io.tidegate.fabric.provider;

import io.tidegate.spi.Terms;
import io.tidegate.spi.UnavailableException;

/**
 * One provider's part of one manager: it makes lanes, and holds what they share, such as an endpoint. Making one must
 * be quick; native code and threads wait for {@link #check} or {@link #prepare}.
 *
 * <p>The loop calls {@link #poll}, {@link #prepareToSleep} and {@link #awake} from the proof or start of the first lane
 * until {@link #close}. An {@link Exposure} may be read at any time until it is released, so a provider whose reads need
 * progress at their target must make it meanwhile: by not sleeping, or by having a thread wake the loop.
 */
public interface Provider {
    /** Checks that this provider opens on this host. From any thread but the loop; it may take a moment. */
    void check() throws UnavailableException;

    /** Begins one end of a lane. From any thread but the loop, and from several at once; it may take a moment. */
    LaneSetup prepare(Terms terms) throws UnavailableException;

    /**
     * Hands what has arrived to each lane's {@link LaneHost#receive}, a bounded amount at a time, and moves sends along.
     * The loop calls this at every turn. A lane's fault goes to its {@link LaneHost#fail}, and is not thrown.
     *
     * @return whether anything happened
     */
    boolean poll();

    /**
     * The loop is about to sleep: arrange that it is woken, and then look again.
     *
     * @return the longest that it may sleep, in nanoseconds: 0 if there is work, {@link Long#MAX_VALUE} for no limit
     */
    long prepareToSleep();

    /** The loop is awake again, after each {@link #prepareToSleep}. */
    void awake();

    /**
     * Retries reads that could not be posted, and {@linkplain Read#complete completes} those that have ended, without
     * waiting. The pull thread calls this while it has reads of this provider in flight: at first in a spin, and then
     * between short parks.
     *
     * @return whether anything happened
     */
    default boolean reap() {
        return false;
    }

    /** Frees everything. The lanes are closed, and the loop and the pull thread have stopped. */
    void close();
}
