package io.tidegate.cli.child;

import io.tidegate.cli.base.Exit;
import java.io.IOException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** A child's view of the command that started it. Each byte on standard input is a cue, and its end is the parent's. */
public final class Parent {
    private Parent() {}

    /** Ends this process once the parent is gone, and returns the queue on which its cues arrive. */
    public static BlockingQueue<Integer> follow() {
        var cues = new LinkedBlockingQueue<Integer>();
        var follower = new Thread(() -> relay(cues), "tidegate-parent");
        follower.setDaemon(true);
        follower.start();
        return cues;
    }

    private static void relay(BlockingQueue<Integer> cues) {
        try {
            for (int cue = System.in.read(); cue >= 0; cue = System.in.read()) {
                cues.add(cue);
            }
            System.exit(Exit.FAILED);
        } catch (IOException e) {
            System.exit(Exit.report(e));
        }
    }
}
