package io.tidegate;

/** Keeps every subscriber from pulling from this manager, until it is closed. Thread-safe. */
public interface PullHold extends AutoCloseable {
    /** Lets pulls go on, unless another hold is open. It does not wait. Closing twice is harmless. */
    @Override
    void close();
}
