package io.tidegate.internal.wire;

import io.tidegate.internal.memory.PooledBlock;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;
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

    /**
     * What a channel tells of a body that is to stay at its sender.
     *
     * @param spilled whether the first part is the event's value, which is pulled once the consumer has {@linkplain #reached reached} it
     * @param onReady run by the loop whenever the consumer should look at it
     * @param onWithdrawn run by the loop, before any pull of it fails for that reason
     * @param onEnded run once, by the loop, when the sender is free of it; if the connection ends, before its channels
     *     hear of that
     */
    @SuppressWarnings("ArrayRecordComponent") // the lengths are only read
    record Demand(
            String stream,
            long sequence,
            long[] partLengths,
            boolean spilled,
            Runnable onReady,
            Runnable onWithdrawn,
            Consumer<IncomingBody> onEnded) {}

    /**
     * Leaves it at its sender, and returns the body that takes its place; or null if it needs no pull anyway. That one
     * <i>arrives</i> as blocks to pull from, and may yet be withdrawn or lost until they are taken. For the loop.
     */
    default @Nullable IncomingBody leave(Demand demand) {
        return null;
    }

    /** The consumer has come to it, and finds it pending. It may say so many times. */
    default void reached() {}

    /** Throws unless the parts of its event add up to it. */
    default void checkParts(long[] partLengths) {
        if (LongStream.of(partLengths).sum() != length()) {
            throw new ProtocolException("the parts of an announced event do not add up to its " + length() + " bytes");
        }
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
