package io.tidegate.schedule;

/** One window, from {@code opens} up to but not including {@code shuts}, in wall-clock nanoseconds since the epoch. */
public record Span(long opens, long shuts) {}
