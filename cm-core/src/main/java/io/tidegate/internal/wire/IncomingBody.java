package io.tidegate.internal.wire;

import io.tidegate.internal.memory.PooledBlock;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A body that a peer has offered. Any thread may call it, but for {@link #refuse}. */
public interface IncomingBody {
    /** How its pull stands. */
    enum Outcome {
        PENDING,
        ARRIVED,
        /** The sender took it back. That holds even if the connection then ended. */
        WITHDRAWN,
        /** It was refused, or could not be read, and the connection goes on. */
        FAILED,
        /** The connection ended first. */
        LOST
    }

    /** Returns its size, which is positive. */
    long length();

    Outcome outcome();

    /** Returns why it {@linkplain Outcome#FAILED failed}, fit to print. */
    String failure();

    /**
     * Gives it up: a pending pull fails for this reason, and blocks that nobody has taken are freed. It need not be
     * in a queue. For the loop.
     */
    void refuse(String reason);

    /** Hands over the blocks of a body that has arrived, once; or returns null if it has been refused. The taker closes them. */
    @Nullable
    List<PooledBlock> take();

    /** The consumer has moved on from blocks that it took, so its channel may fetch more. Call it once. */
    void release();
}
