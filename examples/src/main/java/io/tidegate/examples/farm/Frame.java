package io.tidegate.examples.farm;

import io.tidegate.Block;

/** One image. Only the worker that gets it pulls its pixels. */
record Frame(int number, Block pixels) {}
