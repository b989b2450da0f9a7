package io.tidegate;

/**
 * A publication's account of one subscriber, or of one group, at one moment. Counts are of events, and always add up:
 * submitted = delivered + filtered + dropped + queued. Immutable.
 */
public interface SubscriberStatistics {
    /** {@return the subscriber's process, as in {@code 4711@node7}, or {@code group NAME}} */
    String name();

    /** {@return the events submitted since it joined, with the retained ones that it was offered} */
    long submitted();

    /** {@return those that it has acknowledged taking, which it does within a few milliseconds} */
    long delivered();

    /** {@return those that its {@code where} expression rejected} */
    long filtered();

    /** {@return those dropped by its overflow policy, or given up with a broken connection} */
    long dropped();

    /** {@return those that wait here, are on their way, or wait at the subscriber} */
    long queued();
}
