package io.tidegate.benchmarks.trial;

import java.util.Map;

/** A way to move messages between two processes on loopback. Each process calls one of the two methods, once. */
public interface Contender {
    /** Runs the far end, which checks every message, until the near end has finished. */
    void serve(Trial trial) throws Exception;

    /** Runs the near end, usually through {@link Meter}, and returns what it measured, by the names in that class. */
    Map<String, Double> drive(Trial trial) throws Exception;
}
