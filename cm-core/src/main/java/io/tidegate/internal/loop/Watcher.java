package io.tidegate.internal.loop;

/** The owner of a socket that the loop watches. */
public interface Watcher {
    /** Reads what may be there, and returns whether there was anything. */
    boolean readable();

    /** The socket has room, as was asked for with {@link Sockets#awaitWritable}. */
    default void roomOnSocket() {}
}
