package io.tidegate.cli.array;

import picocli.CommandLine.Command;

/** {@code tidegate array}, which only holds its two commands. */
@Command(
        name = "array",
        description = "Send .npy files as steps of arrays, or keep such steps in a Zarr group.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {ArraySendCommand.class, ArrayReceiveCommand.class},
        footerHeading = "%nExamples:%n",
        footer = {
            "  tidegate array send run heat=heat.npy --listen 127.0.0.1:7000",
            "  tidegate array receive run out.zarr --from 127.0.0.1:7000"
        })
public final class ArrayCommand {}
