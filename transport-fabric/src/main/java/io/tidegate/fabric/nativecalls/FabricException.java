package io.tidegate.fabric.nativecalls;

import java.io.IOException;

/** A call into libfabric failed. The message names the call and the cause. */
public final class FabricException extends IOException {
    private static final long serialVersionUID = 1L;

    /** Creates one with this message. */
    public FabricException(String message) {
        super(message);
    }
}
