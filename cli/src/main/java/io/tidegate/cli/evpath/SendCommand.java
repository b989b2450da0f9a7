package io.tidegate.cli.evpath;

import io.tidegate.DynamicEvent;
import io.tidegate.FormatException;
import io.tidegate.attr.AttrList;
import io.tidegate.cli.base.Exit;
import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.ManagerOptions;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.TextFile;
import io.tidegate.cli.text.CsvOptions;
import io.tidegate.cli.text.EncodingOption;
import io.tidegate.cli.text.EventReader;
import io.tidegate.cli.text.Source;
import io.tidegate.evpath.EvpathBridge;
import io.tidegate.evpath.EvpathLayout;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tidegate evpath send}. It belongs to the main thread. */
@Command(
        name = "send",
        customSynopsis = "tidegate evpath send [FILE|-] --to STONE:CONTACT --format FILE [OPTION]...",
        description = {
            "Send JSON Lines, a JSON array of objects, or CSV with a header, to a stone of an EVPath program.",
            "Exits 0 once that program has read every event."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  tidegate evpath send steps.jsonl --to 0:AAIAAJTJ8o2qZQAAATkCmAEAAH8= --format step.json",
            "  tidegate sub steps --from run/steps.contact |",
            "      tidegate evpath send --to run/viewer.contact --format step.json"
        })
final class SendCommand implements Callable<Integer> {
    @Parameters(arity = "0..1", paramLabel = "FILE", description = "The input. Default: standard input.")
    String file = "-";

    @Option(
            names = "--to",
            required = true,
            paramLabel = "STONE:CONTACT",
            description = "The line that the C program prints, or a file that holds it.")
    String to = "";

    @Option(names = "--format", required = true, paramLabel = "FILE", description = "The C struct, described in JSON.")
    Path format = Path.of("");

    @Mixin
    EncodingOption encoding = new EncodingOption();

    @Mixin
    CsvOptions csv = new CsvOptions();

    @Mixin
    ManagerOptions options = new ManagerOptions();

    @Override
    public Integer call() throws IOException {
        AttrList settings = options.settings();
        EvpathLayout layout = layout();
        try (Source source = Source.open(file, encoding.charset());
                EvpathBridge<DynamicEvent> bridge = Messages.ifSlow(
                        "waiting for the EVPath stone at " + to,
                        () -> EvpathBridge.connect(to, DynamicEvent.class, layout, settings))) {
            EventReader input = EventReader.of(source, csv);
            for (DynamicEvent event = input.next(); event != null; event = input.next()) {
                try {
                    bridge.submit(event);
                } catch (FormatException unsuitable) {
                    throw input.fault(String.valueOf(unsuitable.getMessage()));
                }
            }
        }
        return Exit.DONE;
    }

    private EvpathLayout layout() {
        try {
            return EvpathLayout.fromJson(TextFile.read(format));
        } catch (FormatException e) {
            throw new InputException(format + ": " + e.getMessage());
        }
    }
}
