package io.tidegate.internal.settings;

/** What happens to events that were on their way when a connection broke: the {@code delivery} setting. */
public enum Delivery {
    AT_MOST_ONCE,
    AT_LEAST_ONCE
}
