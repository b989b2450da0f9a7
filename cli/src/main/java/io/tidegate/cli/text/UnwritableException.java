package io.tidegate.cli.text;

import io.tidegate.TidegateException;

/** The output format cannot hold an event without losing some of it. */
public final class UnwritableException extends TidegateException {
    private static final long serialVersionUID = 1L;

    UnwritableException(String message) {
        super(message);
    }
}
