package io.tidegate;

/**
 * A publisher took an event back before a {@link Pull} of it had ended. It does so to a lossy subscriber when it needs
 * the memory, and to any that it disconnects, or no longer waits for when it closes.
 */
public final class WithdrawnException extends TidegateException {
    private static final long serialVersionUID = 1L;

    /**
     * Creates one.
     *
     * @param message which event, of which publisher
     */
    public WithdrawnException(String message) {
        super(message);
    }
}
