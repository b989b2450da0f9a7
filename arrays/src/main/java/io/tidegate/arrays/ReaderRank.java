package io.tidegate.arrays;

import io.tidegate.Contact;

/**
 * One of the processes that read a stream together, and so get the same steps. They agree on each through rank 0.
 *
 * @param name the same for all, of up to 190 letters, digits and the signs {@code . - _ /}
 * @param rank counted from 0
 * @param ranks how many there are
 * @param first where the manager of rank 0 listens
 */
public record ReaderRank(String name, int rank, int ranks, Contact first) {
    /**
     * Checks the numbers.
     *
     * @throws IllegalArgumentException if there is no such rank
     */
    public ReaderRank {
        Piece.checkRank(rank, ranks);
    }
}
