package io.tidegate.cli.base;

/** The arguments or an input file are wrong. The message says where, and is shown as it is. */
public final class InputException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    /** Creates one that names the argument, or the file and the line. */
    public InputException(String message) {
        super(message);
    }
}
