package io.tidegate.internal.memory;

/** The place of one segment in an arena's slab. */
record Slot(Arena arena, int offset) {}
