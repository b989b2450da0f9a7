package io.tidegate;

/** Something that a manager will call, until this or the manager is closed. Thread-safe. */
public interface Task extends AutoCloseable {
    /** Stops further calls. One that is running finishes. Closing twice is harmless. */
    @Override
    void close();
}
