package io.tidegate.cli.run;

import io.tidegate.ConnectionManager;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.cli.base.Exit;
import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.ManagerOptions;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.Output;
import io.tidegate.cli.run.Supervisor.Slot;
import io.tidegate.cli.workflow.Topology;
import io.tidegate.cli.workflow.Workflow;
import io.tidegate.cli.workflow.Workflow.Member;
import io.tidegate.cli.workflow.WorkflowDrawing;
import io.tidegate.cli.workflow.WorkflowFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tidegate run}. It belongs to the main thread. */
@Command(
        name = "run",
        customSynopsis = "tidegate run FILE.yaml [--launcher local|srun|mpirun] [--dot] [OPTION]...",
        description = {
            "Start the processes of a workflow, wire their streams, and label their output.",
            "Exits 0 once all have, and 1 with the cause of the first failure."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  tidegate run examples/workflows/overlay.yaml",
            "  tidegate run job.yaml --launcher mpirun --attrs address=ib0:0",
            "  tidegate run job.yaml --dot | dot -Tsvg > job.svg"
        })
public final class RunCommand implements Callable<Integer> {
    private static final long TICK_MILLIS = 100;
    private static final int MOST_LOCAL_RANKS = 1000;

    @Parameters(paramLabel = "FILE.yaml", description = "The workflow.")
    Path file = Path.of("");

    @Option(
            names = "--launcher",
            paramLabel = "NAME",
            description =
                    "What starts the processes: local, srun or Open MPI's mpirun. Default: srun inside a Slurm job, and else local.")
    String launcherName = Launcher.ofEnvironment().program();

    @Option(
            names = "--folder",
            paramLabel = "DIR",
            description =
                    "Where to keep the run's contact files, which every host must see. Default: the working folder.")
    Path parent = Path.of("");

    @Option(names = "--dot", description = "Print the workflow in Graphviz's language, and start nothing.")
    boolean dot;

    @Mixin
    ManagerOptions manager = new ManagerOptions();

    @Override
    public Integer call() throws IOException, InterruptedException {
        Launcher launcher = Stream.of(Launcher.values())
                .filter(known -> known.program().equals(launcherName))
                .findAny()
                .orElseThrow(
                        () -> new InputException("--launcher is local, srun or mpirun, not '" + launcherName + "'"));
        Workflow workflow = WorkflowFile.read(file);
        var topology = new Topology(workflow);
        if (dot) {
            Output.standard().print(WorkflowDrawing.of(workflow, topology));
            return Exit.DONE;
        }
        List<Slot> slots = slots(workflow, launcher);
        AttrList given = manager.settings();
        ConnectionManager.open(given.without("trace")).close();
        try (RunFolder folder = RunFolder.create(parent)) {
            var wiring = new Wiring(workflow, topology, folder.path());
            var classes = new UserClasses(workflow, wiring, folder.path());
            var invocations = new Invocations(wiring, launcher, classes, folder.path(), given);
            Preflight.check(workflow, invocations, launcher, classes);
            for (Member member : workflow.members()) {
                member.output()
                        .ifPresent(output ->
                                OutputFiles.create(wiring.expand(output.text(), output, member), member.count()));
            }
            Messages.say("starting "
                    + Messages.count(slots.stream().mapToInt(slot -> slot.ranks).sum(), "rank") + " "
                    + (launcher.startsAllRanks() ? "with " + launcher.program() : "here") + "; their contacts are in "
                    + folder.path());
            var news = new LinkedBlockingQueue<Launch.News>();
            var supervisor = new Supervisor(slots, System.nanoTime());
            while (!supervisor.isOver(System.nanoTime())) {
                for (Slot slot : supervisor.takeDue(System.nanoTime())) {
                    if (slot.restarts > 0 && wiring.hasNothingLeft(slot.member)) {
                        // It would succeed at doing nothing, and so hide its failure.
                        supervisor.giveUp(slot, System.nanoTime());
                    } else {
                        folder.start(slot, launcher, invocation(slot, invocations), news::add);
                    }
                }
                hear(news.poll(TICK_MILLIS, TimeUnit.MILLISECONDS), supervisor, wiring);
            }
            folder.finish();
            supervisor.verdict().ifPresent(failure -> {
                throw new TidegateException(failure.toString());
            });
            news.stream().filter(Launch.Stuck.class::isInstance).forEach(stuck -> hear(stuck, supervisor, wiring));
            return Exit.DONE;
        }
    }

    private static List<Slot> slots(Workflow workflow, Launcher launcher) {
        List<Slot> slots = new ArrayList<>();
        for (Member member : workflow.members()) {
            if (launcher.startsAllRanks()) {
                slots.add(new Slot(member, 0, member.count()));
            } else if (slots.size() + member.count() > MOST_LOCAL_RANKS) {
                throw member.node()
                        .faultOfName("with '" + member.name() + "', there are over " + MOST_LOCAL_RANKS
                                + " ranks for this one host; use srun or mpirun");
            } else {
                IntStream.range(0, member.count()).forEach(rank -> slots.add(new Slot(member, rank, 1)));
            }
        }
        return slots;
    }

    private static Invocation invocation(Slot slot, Invocations invocations) throws IOException {
        Invocation invocation = invocations.of(slot.member, slot.restarts > 0);
        if (slot.restarts > 0) {
            invocation
                    .output()
                    .ifPresent(output -> IntStream.range(slot.first, slot.first + slot.ranks)
                            .forEach(rank -> OutputFiles.endLine(output, rank)));
        }
        return invocation;
    }

    private static void hear(Launch.@Nullable News news, Supervisor supervisor, Wiring wiring) {
        if (news instanceof Launch.Stuck stuck) {
            throw stuck.cause();
        } else if (news instanceof Launch.Ended ended) {
            Slot slot = ended.slot();
            if (ended.failure().isEmpty()) {
                supervisor.succeeded(slot);
                IntStream.range(slot.first, slot.first + slot.ranks).forEach(rank -> wiring.finish(slot.member, rank));
            } else if (supervisor.failed(slot, ended.failure().get(), System.nanoTime())) {
                Messages.say("restart " + slot.restarts + " of " + slot.member.restarts() + ": "
                        + ended.failure().get());
            }
        }
    }
}
