package io.tidegate.internal.relay;

import io.tidegate.EventInfo;
import io.tidegate.PeerLostException;
import org.jspecify.annotations.Nullable;

/**
 * A gap in a stream that is being passed on.
 *
 * @param known whether the program asked for these events to be dropped, or is told of their failure in another way
 */
public record Gap(long missed, boolean restarted, boolean known) {
    /** The gap that an event leaves by failing. */
    public static final Gap OF_FAILURE = new Gap(1, false, true);

    /** Returns the gap before an event, if there is one. */
    static @Nullable Gap before(EventInfo info) {
        return info.missed() == 0 && !info.restarted()
                ? null
                : new Gap(info.missed(), info.restarted(), info.lossy() && !info.restarted());
    }

    public Gap plus(Gap next) {
        return new Gap(missed + next.missed, restarted || next.restarted, known && next.known);
    }

    /** Returns the failure of a consumer that cannot pass this on. */
    public PeerLostException failureOf(Object consumer) {
        return new PeerLostException(consumer + " missed "
                + (restarted ? "whatever a restarted publisher had not sent" : missed + " events")
                + (restarted && missed > 0 ? ", and " + missed + " more" : ""));
    }
}
