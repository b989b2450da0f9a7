package io.tidegate.cli.stones;

import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.cli.base.Exit;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.Session;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.stream.Stream;

/** One rank of a process of stones. Its arguments are the file of its {@link StonePlan}s, and its rank. */
public final class StonesMain {
    /** The exit status of a failure that a restart would only hide, as the events would not come again. */
    public static final int EVENTS_MISSING = 3;

    private StonesMain() {}

    /** Runs the stones until all have ended or one fails, and exits. */
    public static void main(String[] args) {
        Exit.after(() -> run(Files.readAllLines(Path.of(args[0])).stream()
                .map(line -> StonePlan.parse(line.replace(StonePlan.RANK, args[1])))
                .toList()));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the completion service gives the futures back
    private static int run(List<StonePlan> plans) throws InterruptedException {
        Session session = Session.open(AttrList.empty());
        // A launcher restarts the ranks that had finished too, whose subscribers will not come back.
        Optional<Path> finished = session.setting("contact-file").map(StonePlan::finishedMark);
        if (finished.filter(Files::exists).isPresent()) {
            return Exit.DONE;
        }

        List<RunningStone> stones = plans.stream()
                .map(plan -> new RunningStone(plan, session.manager()))
                .toList();
        stones.forEach(stone -> session.manager().onNotice(stone::note));
        if (plans.stream().anyMatch(plan -> !plan.output().isEmpty())) {
            session.listen();
        }
        // Each has a thread, as one may wait for another to subscribe.
        var ended = new ExecutorCompletionService<RunningStone>(task -> new Thread(task, "tidegate-stone").start());
        stones.forEach(stone -> ended.submit(stone::run, stone));
        try {
            for (int i = 0; i < stones.size(); i++) {
                ended.take().get();
            }
        } catch (ExecutionException e) {
            session.abandon();
            Messages.say(describe(Objects.requireNonNull(e.getCause())));
            return EVENTS_MISSING;
        }
        session.close();
        try {
            for (RunningStone stone : stones) {
                stone.finish();
            }
            if (finished.isPresent()) {
                Files.write(finished.get(), new byte[0]);
            }
            return Exit.DONE;
        } catch (Exception e) {
            Messages.say(describe(e));
            return EVENTS_MISSING;
        }
    }

    /** One line, with the place in the user's code if that is what threw. */
    private static String describe(Throwable failure) {
        Throwable root = failure;
        for (int depth = 0; depth < 16 && root instanceof TidegateException && root.getCause() != null; depth++) {
            root = root.getCause();
        }
        return (failure instanceof TidegateException ? failure.getMessage() : failure.toString())
                + Stream.of(root.getStackTrace())
                        .filter(frame -> frame.getModuleName() == null)
                        .findFirst()
                        .filter(frame -> !frame.getClassName().startsWith("io.tidegate."))
                        .map(frame -> ", at " + frame)
                        .orElse("");
    }
}
