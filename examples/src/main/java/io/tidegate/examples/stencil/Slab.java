package io.tidegate.examples.stencil;

import io.tidegate.arrays.Box;
import java.util.Arrays;

/** One rank's planes of a cube, outside which all is kept at 0. It belongs to the main thread. */
final class Slab {
    final int side;
    final int first;
    final int depth;
    /** Copies of the neighbours' nearest planes. */
    final double[] below;

    final double[] above;
    /** In C order, by z, y and x. */
    double[] cells;

    private double[] next;

    /** Begins with hot and cold shells around one point. */
    Slab(Place place, int side) {
        this.side = side;
        first = place.share(side);
        depth = new Place(place.rank() + 1, place.size()).share(side) - first;
        below = new double[side * side];
        above = new double[side * side];
        cells = new double[depth * side * side];
        next = new double[cells.length];
        Arrays.setAll(cells, i -> {
            int z = first + i / side / side - side / 3;
            int y = i / side % side - side / 2;
            int x = i % side - side / 4;
            return 100 * ((z * z + y * y + x * x) / (4 * side) % 2);
        });
    }

    Box box() {
        return Box.of(new long[] {first, 0, 0}, new long[] {depth, side, side});
    }

    /** Makes each cell the mean of its six neighbours. */
    void relax() {
        int plane = side * side;
        for (int row = 0; row < depth * side; row++) {
            int z = row / side;
            int y = row % side;
            for (int x = 0, i = row * side; x < side; x++, i++) {
                double sum = (z > 0 ? cells[i - plane] : below[y * side + x])
                        + (z < depth - 1 ? cells[i + plane] : above[y * side + x])
                        + (y > 0 ? cells[i - side] : 0)
                        + (y < side - 1 ? cells[i + side] : 0)
                        + (x > 0 ? cells[i - 1] : 0)
                        + (x < side - 1 ? cells[i + 1] : 0);
                next[i] = sum / 6;
            }
        }
        double[] old = cells;
        cells = next;
        next = old;
    }
}
