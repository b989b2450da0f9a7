package io.tidegate;

import org.jspecify.annotations.Nullable;

/** A subscriber's handler threw. Both ends get this; at the subscriber, its cause is what was thrown. */
public final class HandlerException extends TidegateException {
    private static final long serialVersionUID = 1L;

    /**
     * Creates one with no cause.
     *
     * @param message what failed
     */
    public HandlerException(String message) {
        super(message);
    }

    /**
     * Creates one with a cause.
     *
     * @param message what failed
     * @param cause why, if known
     */
    public HandlerException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
