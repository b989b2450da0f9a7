package io.tidegate.cli.demo;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Publication;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.cli.base.Exit;
import io.tidegate.cli.base.Session;
import io.tidegate.cli.demo.Workload.Reading;
import io.tidegate.cli.demo.Workload.Step;
import java.io.IOException;
import java.util.SplittableRandom;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * A child process of the demo. Each byte on standard input is the cue for the next part, and the end of that input
 * means that the parent is gone.
 */
final class Producer {
    private static final int PIECE_BYTES = 256 * 1024;

    private Producer() {}

    /** Takes the producer's number, the receiver's contact and the attributes. */
    public static void main(String[] args) {
        Exit.after(() -> run(Integer.parseInt(args[0]), Contact.parse(args[1]), AttrList.parse(args[2])));
    }

    private static int run(int producer, Contact receiver, AttrList settings) throws InterruptedException {
        Semaphore cues = followParent();
        try (Session session = Session.open(settings)) {
            Publication<Step> steps = session.manager().publish(Workload.STEPS, Step.class);
            steps.connect(receiver);
            cues.acquire();
            if (producer == 1) {
                stream(session.manager(), receiver);
            }
            cues.acquire();
            stage(session.manager(), steps, producer);
        }
        return Exit.DONE;
    }

    private static void stream(ConnectionManager manager, Contact receiver) {
        Publication<Reading> readings = manager.publish(Workload.READINGS, Reading.class);
        readings.connect(receiver);
        for (long number = 0; number < Workload.READING_COUNT; number++) {
            readings.submit(Workload.reading(number));
        }
        readings.end();
    }

    private static void stage(ConnectionManager manager, Publication<Step> steps, int producer)
            throws InterruptedException {
        var random = new SplittableRandom(producer);
        long[] piece = new long[PIECE_BYTES / Long.BYTES];
        long last = 0;
        long start = System.nanoTime();
        for (int number = 1; number <= Workload.STEPS_EACH; number++) {
            // Stands for the time that a simulation spends computing.
            TimeUnit.NANOSECONDS.sleep(start + (number - 1) * Workload.STEP_TIME.toNanos() - System.nanoTime());
            try (Block cells = manager.allocate(Workload.STEP_BYTES)) {
                for (long offset = 0; offset < cells.length(); offset += PIECE_BYTES) {
                    for (int i = 0; i < piece.length; i++) {
                        piece[i] = random.nextLong();
                    }
                    cells.put(offset, piece);
                }
                last = steps.submit(new Step(producer, number, Workload.checksum(cells), cells));
            }
        }
        steps.end();
        steps.awaitHandled(last, Units.FOREVER);
    }

    private static Semaphore followParent() {
        var cues = new Semaphore(0);
        var follower = new Thread(() -> relay(cues), "tidegate-parent");
        follower.setDaemon(true);
        follower.start();
        return cues;
    }

    private static void relay(Semaphore cues) {
        try {
            while (System.in.read() >= 0) {
                cues.release();
            }
            System.exit(Exit.FAILED);
        } catch (IOException e) {
            System.exit(Exit.report(e));
        }
    }
}
