package io.tidegate;

import org.jspecify.annotations.Nullable;

/** A peer died, fell silent or left before its work was done. The message names it. */
public final class PeerLostException extends TidegateException {
    private static final long serialVersionUID = 1L;

    /**
     * Creates one with no cause.
     *
     * @param message what failed
     */
    public PeerLostException(String message) {
        super(message);
    }

    /**
     * Creates one with a cause.
     *
     * @param message what failed
     * @param cause why, if known
     */
    public PeerLostException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
