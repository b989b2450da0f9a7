package io.tidegate.fabric.provider;

import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.spi.UnavailableException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Which end moves a body's bytes. The schedule is the receiver's either way. */
public enum Move {
    /** The receiver reads the sender's memory. */
    READ,
    /** The receiver grants its memory chunk by chunk, and the sender writes into that. */
    WRITE;

    public static final Key<Move> KEY = Key.choice("fabric.move", Move.class);

    /** Adds to an end's offer what its settings ask for, if anything. */
    public static AttrList offer(AttrList offer, AttrList settings) {
        return settings.find(KEY).map(move -> offer.with(KEY, move)).orElse(offer);
    }

    /**
     * Returns what both ends do. One that sets nothing accepts what the other names.
     *
     * @param possible what both are able to do, best first
     */
    public static Move agree(AttrList settings, AttrList peerOffer, List<Move> possible) throws UnavailableException {
        List<Move> named = Stream.of(settings, peerOffer)
                .flatMap(end -> end.find(KEY).stream())
                .distinct()
                .toList();
        if (named.size() > 1) {
            throw new UnavailableException(
                    "one end has fabric.move=read and the other fabric.move=write; set it at one end only");
        }
        return possible.stream()
                .filter(move -> named.isEmpty() || named.contains(move))
                .findFirst()
                .orElseThrow(() -> new UnavailableException("the provider cannot "
                        + (named.isEmpty()
                                ? "both read or both write"
                                : named.get(0).name().toLowerCase(Locale.ROOT)) + " at both ends"));
    }
}
