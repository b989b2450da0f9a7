package io.tidegate.internal.handshake;

/** One attempt to open a connection failed. The message is printable. */
final class OpenFailure extends Exception {
    private static final long serialVersionUID = 1L;

    /** What trying again could achieve for a first dial. A redial tries again after all of them. */
    enum Kind {

        /** It may work next time. */
        PASSING,
        /** Someone else is at this address; another address, or a newer contact file, may work. */
        MISDIRECTED,
        /** Nothing. */
        FINAL
    }

    private final Kind kind;
    private boolean wrongKey;

    OpenFailure(Kind kind, String message) {
        super(message, null, false, false);
        this.kind = kind;
    }

    /** Returns a failure that is final unless the dialler has a second key. */
    static OpenFailure wrongKey(String message) {
        var failure = new OpenFailure(Kind.FINAL, message);
        failure.wrongKey = true;
        return failure;
    }

    boolean isWrongKey() {
        return wrongKey;
    }

    Kind kind() {
        return kind;
    }

    String reason() {
        return String.valueOf(getMessage());
    }
}
