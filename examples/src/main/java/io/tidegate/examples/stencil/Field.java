package io.tidegate.examples.stencil;

import io.tidegate.Block;

/** One rank's strip of the plate after a step, row by row. */
record Field(int rank, int step, Block cells) {}
