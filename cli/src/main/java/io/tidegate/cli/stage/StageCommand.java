package io.tidegate.cli.stage;

import picocli.CommandLine.Command;

/** {@code tidegate stage}, which only holds its two commands. */
@Command(
        name = "stage",
        description = "Copy files and folders to a receiver, which decides when the data crosses.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {SendCommand.class, ReceiveCommand.class},
        footerHeading = "%nExamples:%n",
        footer = {
            "  tidegate stage receive /data/in --listen 127.0.0.1:7000",
            "  tidegate stage send results --to 127.0.0.1:7000"
        })
public final class StageCommand {}
