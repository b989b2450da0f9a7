package io.tidegate.internal.memory;

/**
 * The place of one segment in an arena's slab.
 *
 * @param used whether it has been leased before; if not, it holds the zeros of a new slab
 */
record Slot(Arena arena, int offset, boolean used) {}
