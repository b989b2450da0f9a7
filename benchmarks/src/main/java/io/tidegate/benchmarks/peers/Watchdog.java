package io.tidegate.benchmarks.peers;

import io.tidegate.benchmarks.trial.Trial;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;

/** Gives every wait of a trial a deadline, by an interrupt, so that no measured loop has to read a clock. */
final class Watchdog {
    private Watchdog() {}

    /** Runs one end of a trial on this thread, and interrupts it if the trial takes too long. */
    static <T> T guard(Trial trial, Callable<T> end) throws Exception {
        Thread owner = Thread.currentThread();
        var timer = new Timer("watchdog", true);
        TimerTask alarm = new TimerTask() {
            @Override
            public void run() {
                owner.interrupt();
            }
        };
        timer.schedule(alarm, trial.longest().toMillis());
        try {
            return end.call();
        } catch (Exception e) {
            if (alarm.cancel()) {
                throw e;
            }
            throw (TimeoutException) new TimeoutException("the trial did not end in " + trial.longest()).initCause(e);
        } finally {
            timer.cancel();
        }
    }

    /** Throws if the time is up. A loop that polls calls this when it found nothing to do. */
    static void check() {
        if (Thread.interrupted()) {
            throw new IllegalStateException("interrupted while waiting for the other process");
        }
    }
}
