package io.tidegate.internal.wire;

import io.tidegate.internal.loop.Job;

/** A channel's place in the line for a link that has no room. Its writer's lock guards it. */
public final class WriteTicket {
    /** Runs when the channel is first in line and should try again. */
    final Job job;

    boolean inLine;

    public WriteTicket(Job job) {
        this.job = job;
    }
}
