package io.tidegate.benchmarks.speed;

import java.util.List;

/** The middle and the ends of some rounds' values. */
record Spread(double median, double least, double most) {
    static Spread of(List<Double> values) {
        double[] sorted =
                values.stream().mapToDouble(Double::doubleValue).sorted().toArray();
        int last = sorted.length - 1;
        return new Spread((sorted[last / 2] + sorted[sorted.length / 2]) / 2, sorted[0], sorted[last]);
    }
}
