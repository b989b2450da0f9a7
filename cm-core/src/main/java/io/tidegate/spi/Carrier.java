package io.tidegate.spi;

import io.tidegate.attr.AttrList;
import java.util.List;

/**
 * One transport's part of one manager: it makes links, and holds what they share.
 *
 * <p>A transport may have <i>providers</i>, which are negotiated one after another. The methods that choose and
 * prepare run outside the loop, on any thread, and may take a moment.
 */
public interface Carrier {
    /** {@return all providers by name, best first; a transport with none has one, named by the empty string} */
    default List<String> providers() {
        return List.of("");
    }

    /** Checks that a provider could work on this host. */
    default void check(String provider) throws UnavailableException {}

    /** {@return the part of a connection's settings that the peer needs for {@link #choose}} */
    default AttrList wishes(AttrList settings) {
        return AttrList.empty();
    }

    /**
     * Returns the providers that both ends allow, in the order in which to try them. Both ends call this with the
     * same arguments.
     *
     * @throws UnavailableException if there is none, with both ends' values
     */
    default List<String> choose(AttrList diallerWishes, AttrList listenerWishes) throws UnavailableException {
        return providers();
    }

    /** {@return whether its links are encrypted} Settings that insist on encryption allow only those. */
    default boolean encrypts() {
        return false;
    }

    /** Begins one end of a link. */
    LinkSetup prepare(String provider, Terms terms) throws UnavailableException;

    /**
     * Moves whatever has arrived on links that do not use their wire. The loop calls this at every turn, from the
     * start of this carrier's first link or from {@link CarrierHost#startPolling}.
     *
     * @return whether anything happened
     */
    default boolean poll() {
        return false;
    }

    /**
     * The loop is about to sleep: arrange that it is woken, by the peer's doorbell or by {@link CarrierHost#wakeLoop},
     * and then look again.
     *
     * @return the longest that it may sleep, in nanoseconds: 0 if there is work, {@link Long#MAX_VALUE} for no limit
     */
    default long prepareToSleep() {
        return Long.MAX_VALUE;
    }

    /** The loop is awake again, after each {@link #prepareToSleep}. */
    default void awake() {}

    /**
     * {@link CarrierHost#nextChunk} may now have another answer. Called from any thread, so it should only wake
     * whoever asks: by {@link CarrierHost#wakeLoop} if that is {@link #poll}.
     */
    void pullsChanged();

    /** Frees everything. The links are closed and the loop has stopped. */
    default void close() {}
}
