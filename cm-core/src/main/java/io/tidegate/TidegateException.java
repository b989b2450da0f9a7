package io.tidegate;

import org.jspecify.annotations.Nullable;

/**
 * Something failed in Tidegate. The message says what, with which peer or value, and what to do next, and is fit to
 * show to a user. A wait that is interrupted throws this too, and leaves the thread's interrupt flag set.
 */
public class TidegateException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /**
     * Creates one with no cause.
     *
     * @param message what failed
     */
    public TidegateException(String message) {
        super(message);
    }

    /**
     * Creates one with a cause.
     *
     * @param message what failed
     * @param cause why, if known
     */
    public TidegateException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
