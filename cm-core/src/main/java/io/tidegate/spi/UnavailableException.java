package io.tidegate.spi;

import org.jspecify.annotations.Nullable;

/** A transport or provider cannot be used. The message is the reason that users see. */
public final class UnavailableException extends Exception {
    private static final long serialVersionUID = 1L;

    /**
     * Creates one with no cause.
     *
     * @param reason why, and what would help
     */
    public UnavailableException(String reason) {
        super(reason);
    }

    /**
     * Creates one with a cause.
     *
     * @param reason why, and what would help
     * @param cause the failure behind it, if any
     */
    public UnavailableException(String reason, @Nullable Throwable cause) {
        super(reason, cause);
    }
}
