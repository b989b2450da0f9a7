package io.tidegate.benchmarks.trial;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.concurrent.TimeoutException;

/** Passes a line of text, such as an address, between the processes of a trial. */
public final class Rendezvous {
    private Rendezvous() {}

    public static void tell(Trial trial, String name, String text) throws IOException {
        Path draft = Files.writeString(trial.folder().resolve(name + ".draft"), text);
        Files.move(draft, trial.folder().resolve(name), StandardCopyOption.ATOMIC_MOVE);
    }

    public static String await(Trial trial, String name) throws IOException, InterruptedException, TimeoutException {
        Path file = trial.folder().resolve(name);
        long deadline = System.nanoTime() + Trial.PATIENCE.toNanos();
        while (!Files.exists(file)) {
            if (System.nanoTime() > deadline) {
                throw new TimeoutException("the other process did not write " + file);
            }
            Thread.sleep(5);
        }
        return Files.readString(file);
    }
}
