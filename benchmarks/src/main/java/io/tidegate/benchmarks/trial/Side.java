package io.tidegate.benchmarks.trial;

import java.nio.file.Path;
import java.time.Duration;
import java.util.TreeMap;

/**
 * One process of a trial. Its arguments are {@code near|far CLASS WORK MODE BYTES PAYLOAD WARM_UP_MS MEASURED_MS
 * FOLDER}. The near one prints a line of {@code name=value} for each figure.
 */
public final class Side {
    private Side() {}

    public static void main(String[] arguments) throws Exception {
        Contender contender = Class.forName(arguments[1])
                .asSubclass(Contender.class)
                .getConstructor()
                .newInstance();
        var trial = new Trial(
                Work.valueOf(arguments[2]),
                arguments[3],
                Integer.parseInt(arguments[4]),
                Payload.valueOf(arguments[5]),
                Duration.ofMillis(Long.parseLong(arguments[6])),
                Duration.ofMillis(Long.parseLong(arguments[7])),
                Path.of(arguments[8]));
        if (arguments[0].equals("far")) {
            contender.serve(trial);
        } else {
            new TreeMap<>(contender.drive(trial)).forEach((name, value) -> System.out.println(name + "=" + value));
        }
    }
}
