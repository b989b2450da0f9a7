package io.tidegate;

import org.jspecify.annotations.Nullable;

/** The manager, publication, subscription or block has been closed. */
public final class ClosedException extends TidegateException {
    private static final long serialVersionUID = 1L;

    /**
     * Creates one with no cause.
     *
     * @param message what failed
     */
    public ClosedException(String message) {
        super(message);
    }

    /**
     * Creates one with a cause.
     *
     * @param message what failed
     * @param cause why, if known
     */
    public ClosedException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
