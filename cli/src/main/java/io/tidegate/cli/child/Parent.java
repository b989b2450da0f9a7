package io.tidegate.cli.child;

import io.tidegate.cli.base.Exit;
import java.io.IOException;
import java.util.concurrent.Semaphore;

/** A child's view of the command that started it. Each byte on standard input is a cue, and its end is the parent's. */
public final class Parent {
    private Parent() {}

    /** Ends this process once the parent is gone, and returns a semaphore that gains a permit with each cue. */
    public static Semaphore follow() {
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
