package io.tidegate.flow;

import io.tidegate.EventInfo;

/**
 * Is told of the gaps in a stream, for which Flow has no signal.
 *
 * <p><b>Threads.</b> It is called just before the {@code onNext} of the event that follows the gap, on the same thread.
 */
@FunctionalInterface
public interface GapListener {
    /** Takes what {@link EventInfo#missed()} and {@link EventInfo#restarted()} say of the next event. */
    void onGap(long missed, boolean restarted);
}
