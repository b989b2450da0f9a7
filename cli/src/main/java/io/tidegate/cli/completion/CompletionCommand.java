package io.tidegate.cli.completion;

import io.tidegate.cli.base.Exit;
import io.tidegate.cli.base.Output;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code tidegate completion}. It belongs to the main thread. */
@Command(
        name = "completion",
        customSynopsis = "tidegate completion",
        description = "Print a script with which bash or zsh completes commands and options.",
        footerHeading = "%nExamples:%n",
        footer = {"  source <(tidegate completion)", "  tidegate completion > ~/.tidegate-completion.sh"})
public final class CompletionCommand implements Callable<Integer> {
    @Spec
    @Nullable
    CommandSpec spec;

    @Override
    public Integer call() {
        CommandSpec root = Objects.requireNonNull(spec).root();
        Output.standard()
                .print(AutoComplete.bash(root.name(), root.commandLine())
                        .lines()
                        .toList());
        return Exit.DONE;
    }
}
