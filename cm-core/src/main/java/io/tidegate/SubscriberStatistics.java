package io.tidegate;

import java.util.List;

/**
 * A publication's account of one subscriber, or of one group, at one moment. Counts are of events, and always add up:
 * submitted = delivered + filtered + unevaluated + dropped + queued. Immutable.
 */
public interface SubscriberStatistics {
    /** {@return the subscriber's name; or its process, as in {@code 4711@node7}; or {@code group NAME}} */
    String name();

    /** {@return the events submitted since it joined, with the retained ones that it was offered} */
    long submitted();

    /** {@return those that it has acknowledged taking, which it does within a few milliseconds} */
    long delivered();

    /** {@return those of the delivered that failed there, after any retries} */
    long failed();

    /** {@return those that its {@code where} expression rejected} */
    long filtered();

    /** {@return those left out because that expression could not be evaluated on them, as for a missing field} */
    long unevaluated();

    /** {@return those dropped by its overflow policy, or given up with a broken connection} */
    long dropped();

    /** {@return those that wait here, are on their way, or wait at the subscriber} */
    long queued();

    /** {@return the bytes of the queued events, but for the blocks that the subscriber has already pulled} */
    long backlogBytes();

    /** {@return the most bytes of inline events that may be queued: its {@code queue}, within the publication's} */
    long queueLimit();

    /** {@return its {@code overflow} policy, as in {@code block} or {@code drop-oldest}} */
    String overflow();

    /** {@return its {@code delivery}: {@code at-most-once} or {@code at-least-once}} */
    String delivery();

    /** {@return whether it is gone, and the publication waits for it or for another to take its place} */
    boolean away();

    /**
     * {@return whether the publisher must wait for it} That is so of a lossless subscriber whose queue is full, or
     * that has blocks to pull while the program waits for {@code memory.send}.
     */
    boolean holdingUp();

    /** {@return whether events for it are waiting for its pull window} */
    boolean waitingForWindow();

    /** {@return the {@linkplain Peer#id() identities} of its manager, or of its members' managers; none while it is away} */
    List<String> peers();
}
