package io.tidegate.attr;

/** An attribute is malformed, unknown, missing or of the wrong type. The message is fit to show to a user. */
public final class AttrException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    /** Creates an exception whose message names the attribute and says what is expected. */
    public AttrException(String message) {
        super(message);
    }
}
