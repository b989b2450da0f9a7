package io.tidegate.internal.open;

/** One attempt to open a connection failed. The message is printable. */
final class OpenFailure extends Exception {
    private static final long serialVersionUID = 1L;

    /** What trying again could achieve. */
    enum Kind {
        /** No transport suits both ends. That is final, but for a redial: one did before, and a fabric may recover. */
        NO_TRANSPORT,
        /** It may work next time. */
        PASSING,
        /** Someone else is at this address; another address, or a newer contact file, may work. */
        MISDIRECTED,
        /** Nothing. */
        FINAL
    }

    private final Kind kind;

    OpenFailure(Kind kind, String message) {
        super(message, null, false, false);
        this.kind = kind;
    }

    Kind kind() {
        return kind;
    }

    String reason() {
        return String.valueOf(getMessage());
    }
}
