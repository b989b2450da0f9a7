import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.stone.Graph;
import io.tidegate.stone.Inlet;
import io.tidegate.stone.MultiInput;
import io.tidegate.stone.Output;
import io.tidegate.stone.Subgraph;

/** Gives the mean of each batch of readings, and of those that are left at the end. */
final class Mean implements Subgraph<Mean.Reading, Mean.Summary> {
    record Reading(double celsius) {}

    record Summary(int readings, double mean) {}

    private final int batch;

    Mean(AttrList settings) {
        batch = settings.get(Key.integer("batch", 1, 100_000)).intValue();
    }

    @Override
    public Output<Summary> wire(Graph graph, Output<Reading> input) {
        MultiInput<Summary> mean = graph.multiInput("mean");
        Inlet<Reading> readings = input.to(mean.<Reading>inlet("readings", batch));
        mean.onChange(() -> {
            int count = readings.size();
            if (count == batch || (readings.hasEnded() && count > 0)) {
                double sum = 0;
                while (readings.size() > 0) {
                    sum += readings.take().celsius();
                }
                mean.emit(new Summary(count, sum / count));
            }
        });
        return mean;
    }
}
