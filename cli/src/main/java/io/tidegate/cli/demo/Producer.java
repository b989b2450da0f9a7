package io.tidegate.cli.demo;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Publication;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.cli.base.Checksum;
import io.tidegate.cli.base.Exit;
import io.tidegate.cli.base.Session;
import io.tidegate.cli.child.Parent;
import io.tidegate.cli.demo.Workload.Reading;
import io.tidegate.cli.demo.Workload.Step;
import java.util.SplittableRandom;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;

/** A child process of the demo, which begins each part on a cue from its parent. */
final class Producer {
    private static final int PIECE_BYTES = 256 * 1024;

    private Producer() {}

    /** Takes the producer's number, the receiver's contact and the attributes. */
    public static void main(String[] args) {
        Exit.after(() -> run(Integer.parseInt(args[0]), Contact.parse(args[1]), AttrList.parse(args[2])));
    }

    private static int run(int producer, Contact receiver, AttrList settings) throws InterruptedException {
        BlockingQueue<Integer> cues = Parent.follow();
        try (Session session = Session.open(settings)) {
            Publication<Step> steps = session.manager().publish(Workload.STEPS, Step.class);
            steps.connect(receiver);
            cues.take();
            if (producer == 1) {
                stream(session.manager(), receiver);
            }
            stage(session.manager(), steps, producer, (long) cues.take() << 20);
        }
        return Exit.DONE;
    }

    private static void stream(ConnectionManager manager, Contact receiver) {
        Publication<Reading> readings = manager.publish(Workload.READINGS, Reading.class);
        readings.connect(receiver);
        long deadline = System.nanoTime() + Workload.STREAM_TIME.toNanos();
        boolean last = false;
        for (long number = 0; !last; number++) {
            last = number == Workload.MOST_READINGS - 1 || (number % 1000 == 999 && System.nanoTime() - deadline > 0);
            readings.submit(Workload.reading(number, last));
        }
        readings.end();
    }

    private static void stage(ConnectionManager manager, Publication<Step> steps, int producer, long bytes)
            throws InterruptedException {
        var random = new SplittableRandom(producer);
        long[] piece = new long[PIECE_BYTES / Long.BYTES];
        long last = 0;
        long start = System.nanoTime();
        for (int number = 1; number <= Workload.STEPS_EACH; number++) {
            // Stands for the time that a simulation spends computing.
            TimeUnit.NANOSECONDS.sleep(start + (number - 1) * Workload.STEP_TIME.toNanos() - System.nanoTime());
            try (Block cells = manager.allocate(bytes)) {
                for (long offset = 0; offset < cells.length(); offset += PIECE_BYTES) {
                    for (int i = 0; i < piece.length; i++) {
                        piece[i] = random.nextLong();
                    }
                    cells.put(offset, piece);
                }
                last = steps.submit(new Step(producer, number, Checksum.of(cells), cells));
            }
        }
        steps.end();
        steps.awaitHandled(last, Units.FOREVER);
    }
}
