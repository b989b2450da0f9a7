package io.tidegate.cli;

import io.tidegate.cli.array.ArrayCommand;
import io.tidegate.cli.base.Exit;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.Output;
import io.tidegate.cli.completion.CompletionCommand;
import io.tidegate.cli.demo.DemoCommand;
import io.tidegate.cli.evpath.EvpathCommand;
import io.tidegate.cli.info.InfoCommand;
import io.tidegate.cli.perf.PerfCommand;
import io.tidegate.cli.run.RunCommand;
import io.tidegate.cli.stage.StageCommand;
import io.tidegate.cli.stat.StatCommand;
import io.tidegate.cli.stream.PubCommand;
import io.tidegate.cli.stream.RecordCommand;
import io.tidegate.cli.stream.ReplayCommand;
import io.tidegate.cli.stream.SubCommand;
import io.tidegate.cli.trace.TimelineCommand;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** Parses the arguments, and runs one command. */
@Command(
        name = "tidegate",
        description = "Moves typed events between processes, over shared memory, RDMA fabrics and sockets.",
        synopsisSubcommandLabel = "COMMAND",
        footerHeading = "%nExamples:%n",
        footer = {
            "  tidegate demo",
            "  tidegate pub readings data.jsonl --listen 127.0.0.1:7000",
            "  tidegate sub readings --from 127.0.0.1:7000",
            "  tidegate info",
            "",
            "'tidegate COMMAND --help' describes a command.",
            "Exit status: 0 done; 1 failed or incomplete; 2 bad usage or input."
        })
public final class Main {
    private static final List<Class<?>> COMMANDS = List.of(
            DemoCommand.class,
            PubCommand.class,
            SubCommand.class,
            RecordCommand.class,
            ReplayCommand.class,
            StageCommand.class,
            ArrayCommand.class,
            RunCommand.class,
            InfoCommand.class,
            StatCommand.class,
            PerfCommand.class,
            TimelineCommand.class,
            EvpathCommand.class,
            CompletionCommand.class);

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Show the version.")
    boolean version;

    private Main() {}

    /** Runs the command, and exits with its status. */
    public static void main(String[] args) {
        Exit.after(() -> run(args));
    }

    static int run(String... args) throws Exception {
        var root = parserFor(args);
        List<CommandLine> chain;
        try {
            chain = root.parseArgs(args).asCommandLineList();
        } catch (ParameterException e) {
            Messages.say(explain(e));
            return Exit.BAD_INPUT;
        }
        CommandLine chosen = chain.get(chain.size() - 1);
        if (chain.stream().anyMatch(CommandLine::isUsageHelpRequested)) {
            return print(usage(chosen));
        }
        if (root.isVersionHelpRequested()) {
            String number = Main.class.getPackage().getImplementationVersion();
            return print(List.of("tidegate " + Objects.requireNonNullElse(number, "(not packaged)")));
        }
        Object command = chosen.getCommand();
        if (command instanceof Callable<?> runnable) {
            return (Integer) runnable.call();
        }
        Messages.show(usage(chosen));
        return Exit.BAD_INPUT;
    }

    /** Reading a command's options takes time, so the others are left out once one is named, unless it lists them. */
    static CommandLine parserFor(String... args) {
        List<Class<?>> needed = COMMANDS;
        for (Class<?> command : COMMANDS) {
            if (args.length > 0
                    && command != CompletionCommand.class
                    && command.getAnnotation(Command.class).name().equals(args[0])) {
                needed = List.of(command);
                break;
            }
        }
        var root = new CommandLine(new Main());
        for (Class<?> command : needed) {
            root.addSubcommand(command);
        }
        return root.setExpandAtFiles(false);
    }

    private static List<String> usage(CommandLine command) {
        var text = new StringWriter();
        command.getCommandSpec().usageMessage().sortOptions(false).longOptionsMaxWidth(24);
        command.usage(new PrintWriter(text), CommandLine.Help.Ansi.OFF);
        return text.toString().lines().toList();
    }

    private static int print(List<String> lines) {
        Output.standard().print(lines);
        return Exit.DONE;
    }

    private static String explain(ParameterException e) {
        String advice = "see '" + e.getCommandLine().getCommandSpec().qualifiedName() + " --help'";
        if (e instanceof UnmatchedArgumentException unmatched) {
            List<String> near = unmatched.getSuggestions();
            String kind = unmatched.isUnknownOption()
                    ? "unknown option"
                    : e.getCommandLine().getSubcommands().isEmpty() ? "unexpected argument" : "unknown command";
            return kind + " '" + unmatched.getUnmatched().get(0) + "'; "
                    + (near.isEmpty() ? advice : "did you mean " + String.join(" or ", near) + "?");
        }
        String message = String.valueOf(e.getMessage());
        return Character.toLowerCase(message.charAt(0)) + message.substring(1) + "; " + advice;
    }
}
