package io.tidegate.internal.connection;

import io.tidegate.internal.loop.Job;

/** A channel's place in the line for a link that has no room. Its outlet's lock guards it. */
public final class Turn {
    /** Runs when the channel is first in line and should try again. */
    final Job job;

    boolean inLine;

    public Turn(Job job) {
        this.job = job;
    }
}
