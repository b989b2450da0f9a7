package io.tidegate;

import org.jspecify.annotations.Nullable;

/** A type cannot be an event, or an event cannot be read as the type asked for. The message names the field. */
public final class FormatException extends TidegateException {
    private static final long serialVersionUID = 1L;

    /**
     * Creates one with no cause.
     *
     * @param message what failed
     */
    public FormatException(String message) {
        super(message);
    }

    /**
     * Creates one with a cause.
     *
     * @param message what failed
     * @param cause why, if known
     */
    public FormatException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
