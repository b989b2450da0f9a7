package io.tidegate.fabric.provider;

/**
 * A word that the peer can read, and that holds {@code value} for as long as its lane is open.
 *
 * @param address with {@code key}, where the word is, as for an {@link Exposure}
 */
public record Guard(long address, long key, long value) {
    /** For a lane on which a read that succeeds is itself the proof that the peer's lane was still open. */
    public static final Guard NONE = new Guard(0, 0, 0);
}
