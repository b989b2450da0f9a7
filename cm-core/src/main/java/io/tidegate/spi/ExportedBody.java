package io.tidegate.spi;

import java.nio.ByteBuffer;

/** A transport's record of one body that the peer may pull. The loop calls it, so it must not wait. */
public interface ExportedBody {
    /** {@return what the peer's {@link Link#source} needs, between position and limit: at most 16 KiB} */
    default ByteBuffer locator() {
        return ByteBuffer.allocate(0);
    }

    /**
     * The pull is being given up, so the link may leave its remaining chunks unanswered: see {@link
     * PullSource#sendingStopped}. The memory stays valid until {@link #release}.
     */
    default void stopSending() {}

    /** The peer reads no more, and the memory is about to be reused. Either this or {@link #abandon} is called, once. */
    void release();

    /** The link is about to close, and the peer may yet try to read. The memory is never reused. */
    default void abandon() {
        release();
    }
}
