package io.tidegate.examples.staging;

import io.tidegate.Block;

/** One rank's field after one time step. The block is off-heap, and is pulled straight from the rank's memory. */
record Step(int rank, int number, Block cells) {}
