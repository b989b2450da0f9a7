package io.tidegate.cli.run;

import io.tidegate.Action;
import io.tidegate.TidegateException;
import io.tidegate.cli.base.Output;
import io.tidegate.cli.base.OutputException;
import io.tidegate.cli.run.Supervisor.Slot;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** One start of a slot: a child of this process, and the threads that pass on its output and report its end. */
final class Launch {
    private static final OutputStream OUT = Output.standard();
    private static final OutputStream ERR = new FileOutputStream(FileDescriptor.err);
    private static final long LINGER_MILLIS = 500;

    private final Slot slot;
    private final Launcher launcher;
    private final Process process;
    private final String mark;
    private final LastWords lastWords;
    private final Consumer<News> news;

    /** What the main thread is told. */
    sealed interface News {}

    /** The child has exited, and all that it wrote is passed on. */
    record Ended(Slot slot, Optional<Failure> failure) implements News {}

    /** Output cannot be passed on. */
    record Stuck(RuntimeException cause) implements News {}

    private Launch(Slot slot, Launcher launcher, Process process, String mark, Consumer<News> news) {
        this.slot = slot;
        this.launcher = launcher;
        this.process = process;
        this.mark = mark;
        this.news = news;
        lastWords = new LastWords(slot.ranks == 1 ? slot.first : RankSplitter.LAUNCHER);
    }

    /** Starts it, with a mark by which {@link MarkedProcesses} finds it and all that it starts. Returns the thread that sees it end. */
    static Thread start(Slot slot, Launcher launcher, Invocation invocation, String mark, Consumer<News> news)
            throws IOException {
        ProcessBuilder builder = launcher.prepare(slot.member, invocation, slot.first);
        builder.environment().put(MarkedProcesses.VARIABLE, mark);
        Process process = builder.start();
        process.getOutputStream().close();
        var launch = new Launch(slot, launcher, process, mark, news);
        Thread out = launch.thread("output", () -> launch.passOutput(invocation.output()));
        Thread err = launch.thread("errors", launch::passErrors);
        return launch.thread("exit", () -> launch.awaitEnd(out, err));
    }

    private void passOutput(Optional<String> file) throws IOException {
        var lines = new LabelledLines(OUT, this::label, (rank, line) -> {});
        try (var files = new OutputFiles(file.orElse(""))) {
            split(
                    process.getInputStream(),
                    (rank, bytes) ->
                            (file.isEmpty() || rank == RankSplitter.LAUNCHER ? lines : files).take(rank, bytes));
        }
        lines.finish();
    }

    private void passErrors() throws IOException {
        var lines = new LabelledLines(ERR, this::label, lastWords::note);
        split(process.getErrorStream(), lines);
        lines.finish();
    }

    private void split(InputStream in, RankSplitter.Receiver receiver) throws IOException {
        try (in) {
            new RankSplitter(launcher, slot.first, receiver).split(in);
        }
    }

    private void awaitEnd(Thread out, Thread err) throws InterruptedException {
        int status = process.waitFor();
        out.join(LINGER_MILLIS);
        err.join(LINGER_MILLIS);
        if (status != 0 || out.isAlive() || err.isAlive()) {
            // What it left running would keep its output open, or run beside its successor.
            MarkedProcesses.end(mark, List.of());
        }
        out.join();
        err.join();
        news.accept(
                new Ended(slot, status == 0 ? Optional.empty() : Optional.of(lastWords.failure(this::label, status))));
    }

    private String label(int rank) {
        return rank == RankSplitter.LAUNCHER ? slot.member.name() : slot.member.label(Integer.toString(rank));
    }

    private Thread thread(String job, Action work) {
        var thread = new Thread(
                () -> {
                    try {
                        work.run();
                    } catch (OutputException e) {
                        // A reader that has left is no failure for most commands, but this one has work beside its
                        // output.
                        news.accept(new Stuck(new TidegateException("the workflow was stopped: " + e.getMessage(), e)));
                    } catch (TidegateException e) {
                        news.accept(new Stuck(e));
                    } catch (Exception e) {
                        news.accept(new Stuck(new TidegateException(
                                "cannot pass on the " + job + " of " + slot.member.name() + ": " + e, e)));
                    }
                },
                "tidegate-" + job);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
