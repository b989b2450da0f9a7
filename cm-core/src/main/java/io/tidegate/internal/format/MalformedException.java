package io.tidegate.internal.format;

/** Bytes from a peer are not what they claim to be, so nothing more from that peer can be trusted. */
public final class MalformedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** The message says what is wrong with the bytes; the caller adds whose they are. */
    public MalformedException(String message) {
        super(message);
    }
}
