package io.tidegate;

/**
 * One run of another manager. A program that restarts is a different peer. Thread-safe.
 *
 * <p>Compare peers by {@link #id()}.
 */
public interface Peer {
    /** {@return the identity of that run, which no other shares} */
    String id();

    /** {@return its manager's {@code name} setting, or else the process id and the host, as in {@code 4711@node7}} */
    String name();

    /** {@return the address of the socket's other end} */
    String address();
}
