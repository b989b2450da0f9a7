package io.tidegate.internal.wire;

/** A peer sent something that the protocol does not allow. It ends that connection alone. */
public final class ProtocolException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public ProtocolException(String message) {
        super(message);
    }
}
