package io.tidegate.examples.stencil;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.arrays.ArrayReader;
import io.tidegate.arrays.Box;
import io.tidegate.arrays.ReaderRank;
import io.tidegate.arrays.Step;
import io.tidegate.attr.AttrList;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/** One rank of the analysis. The simulation cuts the cube along z; this cuts it along y, and takes the mean along z. */
public final class Analysis {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private Analysis() {}

    public static void main(String[] args) throws IOException {
        Place place = Place.fromEnvironment();
        var rank = new ReaderRank("analysis", place.rank(), place.size(), Contact.parse("run/analysis.contact"));
        try (var cm = ConnectionManager.open();
                var in = ArrayReader.open(cm, "run", List.of(Contact.parse(Place.CONTACTS)), AttrList.empty(), rank)) {
            if (place.rank() == 0) {
                cm.listen(AttrList.parse("contact-file=run/analysis.contact"));
            }
            for (Step step = in.next(PATIENCE); step != null; step = in.next(PATIENCE)) {
                analyse(step, place);
            }
        }
    }

    private static void analyse(Step step, Place place) throws IOException {
        int side = (int) step.variable("heat").shape()[0];
        int first = place.share(side);
        int rows = new Place(place.rank() + 1, place.size()).share(side) - first;
        double[] cells = new double[side * rows * side];
        step.get("heat", Box.of(new long[] {0, first, 0}, new long[] {side, rows, side}), cells);

        double[] sums = new double[rows * side];
        for (int i = 0; i < cells.length; i++) {
            sums[i % sums.length] += cells[i];
        }
        ByteBuffer means = ByteBuffer.allocate(sums.length * Double.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        Arrays.stream(sums).forEach(sum -> means.putDouble(sum / side));
        try (var file = FileChannel.open(Path.of("run", "mean-" + step.number() + ".bin"), CREATE, WRITE)) {
            file.truncate((long) side * side * Double.BYTES); // An earlier run may have had a larger cube.
            file.position((long) first * side * Double.BYTES);
            for (means.flip(); means.hasRemaining(); ) {
                file.write(means);
            }
        }
    }
}
