package io.tidegate;

import org.jspecify.annotations.Nullable;

/** A wait reached its deadline. The message names what was being waited for. */
public final class DeadlineException extends TidegateException {
    private static final long serialVersionUID = 1L;

    /**
     * Creates one with no cause.
     *
     * @param message what failed
     */
    public DeadlineException(String message) {
        super(message);
    }

    /**
     * Creates one with a cause.
     *
     * @param message what failed
     * @param cause why, if known
     */
    public DeadlineException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
