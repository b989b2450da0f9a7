package io.tidegate;

import io.tidegate.attr.AttrList;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads a log straight from its folder, as far as it was stored when this was opened. It changes nothing there. Damage is a
 * {@link TidegateException} that names the file and the place.
 *
 * <p><b>Threads.</b> One thread at a time may use it.
 *
 * <p><b>Ownership.</b> Close it. An event's blocks are lent until {@link #next}, {@link
 * #nextTime} or {@link #close} is called.
 *
 * @param <T> the event type
 */
public interface LogReader<T> extends AutoCloseable {
    /** {@return the name of the stream that the log holds} */
    String stream();

    /**
     * Reads the next event, which the methods below then describe.
     *
     * @return the event, or null at the end
     * @throws FormatException if it cannot be read as this type; the next call goes on after it
     */
    @Nullable
    T next();

    /** {@return when the next event was submitted, which is never before the last was; or nothing at the end} */
    Optional<Instant> nextTime();

    /** {@return the number that {@code submit} returned} */
    long sequence();

    /** {@return when it was submitted, by the publisher's clock} */
    Instant time();

    /** {@return the attributes that were submitted with it} */
    AttrList attributes();

    /** {@return how many events were lost just before it, or before the end: by the stream's source, or to {@code log.keep}} */
    long missed();

    /** {@return whether the stream's source was restarted there} */
    boolean restarted();

    /** {@return whether the publisher said that it may repeat an earlier event} */
    boolean redelivered();

    /** Closes its file, and the last event's blocks. */
    @Override
    void close();
}
