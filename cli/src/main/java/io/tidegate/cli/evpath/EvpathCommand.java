package io.tidegate.cli.evpath;

import picocli.CommandLine.Command;

/** {@code tidegate evpath}, which only holds its two commands. */
@Command(
        name = "evpath",
        description = "Exchange events with C programs that use EVPath.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {ReceiveCommand.class, SendCommand.class},
        footerHeading = "%nExamples:%n",
        footer = {
            "  tidegate evpath receive --contact-file run/evpath.contact",
            "  tidegate evpath send steps.jsonl --to run/viewer.contact --format step.json"
        })
public final class EvpathCommand {}
