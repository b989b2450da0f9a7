package io.tidegate.cli.base;

import io.tidegate.TidegateException;
import java.util.concurrent.Callable;

/** The exit statuses, and the one place where a failure becomes a line and a status. */
public final class Exit {
    /** Everything that was asked for is done. */
    public static final int DONE = 0;

    /** The work failed, or is incomplete. */
    public static final int FAILED = 1;

    /** The arguments or the input are wrong, so that trying again cannot help. */
    public static final int BAD_INPUT = 2;

    private Exit() {}

    /** Runs the body of a process, and ends the process. */
    public static void after(Callable<Integer> body) {
        LogLines.install();
        // A thread that dies may be the one for which the command waits.
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> System.exit(report(failure)));
        int status;
        try {
            status = body.call();
        } catch (Exception e) {
            status = report(e);
        }
        System.exit(status);
    }

    /** Prints one line about a failure, and returns the status that it calls for. */
    public static int report(Throwable failure) {
        if (failure instanceof OutputException output && output.readerLeft()) {
            return DONE;
        }
        Messages.sayOnce(describe(failure));
        return failure instanceof IllegalArgumentException ? BAD_INPUT : FAILED;
    }

    private static String describe(Throwable failure) {
        String message = failure.getMessage();
        if (message != null && (failure instanceof TidegateException || failure instanceof IllegalArgumentException)) {
            return message;
        }
        if (failure instanceof OutOfMemoryError) {
            return "out of memory (" + message + "); give Java more, as in TIDEGATE_JAVA_OPTS=-Xmx4g";
        }
        StackTraceElement[] frames = failure.getStackTrace();
        return "internal error, please report it: " + failure + (frames.length == 0 ? "" : " in " + frames[0]);
    }
}
