package io.tidegate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;
import picocli.CommandLine.Help.Ansi;

class HelpTest {
    static Stream<Named<CommandLine>> commands() {
        return withSubcommands(Main.parserFor())
                .map(command -> Named.of(command.getCommandSpec().qualifiedName(), command));
    }

    @ParameterizedTest
    @MethodSource("commands")
    void everyCommandsHelpHasAnExampleOfIt(CommandLine command) {
        assertThat(command.getCommandSpec().findOption("--help")).isNotNull();
        String help = command.getUsageMessage(Ansi.OFF);
        assertThat(help).contains("\nExample");
        assertThat(help.substring(help.indexOf("\nExample")))
                .contains(command.getCommandSpec().qualifiedName());
    }

    private static Stream<CommandLine> withSubcommands(CommandLine command) {
        return Stream.concat(
                Stream.of(command), command.getSubcommands().values().stream().flatMap(HelpTest::withSubcommands));
    }
}
