package io.tidegate.examples.stencil;

import io.tidegate.Block;

/** One rank's rows of a plate whose edges are kept at 0. It belongs to the main thread. */
final class Strip {
    static final int ROWS = 512;
    static final int COLUMNS = 512;
    static final long BYTES = (long) ROWS * COLUMNS * Double.BYTES;

    // Rows 0 and ROWS + 1 are halos: copies of the neighbours' nearest rows.
    private double[][] rows = new double[ROWS + 2][COLUMNS];
    private double[][] next = new double[ROWS + 2][COLUMNS];

    /** Begins with diagonal bands of heat. */
    Strip(int rank) {
        for (int y = 0; y < ROWS; y++) {
            for (int x = 1; x < COLUMNS - 1; x++) {
                rows[y + 1][x] = (rank * ROWS + y + x) % 100;
            }
        }
    }

    double[] row(int y) {
        return rows[y];
    }

    /** Makes each cell the mean of its four neighbours. */
    void relax() {
        for (int y = 1; y <= ROWS; y++) {
            for (int x = 1; x < COLUMNS - 1; x++) {
                next[y][x] = (rows[y - 1][x] + rows[y + 1][x] + rows[y][x - 1] + rows[y][x + 1]) / 4;
            }
        }
        double[][] old = rows;
        rows = next;
        next = old;
    }

    void copyTo(Block cells) {
        for (int y = 0; y < ROWS; y++) {
            cells.put((long) y * COLUMNS * Double.BYTES, rows[y + 1]);
        }
    }
}
