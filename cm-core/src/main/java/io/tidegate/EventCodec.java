package io.tidegate;

/**
 * Turns events into bytes and back, for a program that keeps or carries them itself. The layout is that of the wire and
 * of logs, and an event's class may evolve by the same rules. The bytes hold neither the format nor any {@link Block}.
 *
 * <p><b>Threads.</b> One thread at a time may use it.
 *
 * @param <T> the event type
 */
public interface EventCodec<T> {
    /**
     * {@return a new codec of any type that {@link ConnectionManager#publish} takes}
     *
     * @throws FormatException if the class cannot be an event, or can hold a block
     */
    @SuppressWarnings("unchecked") // the engine makes it for this class
    static <T> EventCodec<T> of(Class<T> type) {
        return (EventCodec<T>) Format.ENGINE.codecOf(type);
    }

    /** {@return how many bytes an event's fields take, without the content of blocks} */
    long sizeOf(T event);

    /**
     * {@return the bytes of an event, in the format of its class or, if it is dynamic, in its own}
     *
     * @throws FormatException if it holds a block, or takes 2 GiB or more
     */
    byte[] encode(T event);

    /**
     * {@return the event that was encoded as these bytes, in that format}
     *
     * @throws FormatException if they are no such event, or it cannot be read as this type
     */
    T decode(Format format, byte[] bytes);
}
