package io.tidegate.internal.channel.receive;

/** What a subscription waits for when it takes on a publisher. Thread-safe. */
public interface Answer {
    /** Returns whether the publisher has answered, and throws if it has refused or was not reached. */
    boolean isAnswered();
}
