package io.tidegate;

/** {@link Publication#submitAll} stopped at an event that it could not send. The cause says why. */
public final class BatchException extends TidegateException {
    private static final long serialVersionUID = 1;

    /** How many were sent. */
    private final int sent;

    /**
     * Creates one.
     *
     * @param sent how many of the events were sent
     * @param size how many there were
     * @param cause what submitting the next one threw
     */
    public BatchException(int sent, int size, RuntimeException cause) {
        super((sent == 0 ? "none" : "only the first " + sent) + " of " + size + " events were sent: " + cause, cause);
        this.sent = sent;
    }

    /** {@return how many events were sent, from the list's start; the others were sent to nobody} */
    public int sent() {
        return sent;
    }
}
