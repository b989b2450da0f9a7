package io.tidegate.cli.stream;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code tidegate record}. It belongs to the main thread. */
@Command(
        name = "record",
        customSynopsis = "tidegate record STREAM DIR (--from CONTACT... | --listen ADDR) [OPTION]...",
        description = {
            "Keep a stream's events in a log on disk, with their attributes, blocks, times and gaps.",
            "A log that is there already is continued. Exits as 'sub' does."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  tidegate record readings run1 --from run/readings.contact",
            "  tidegate record 'sensors.*' archive --from run/ --name archive --attrs log.keep=7d"
        })
public final class RecordCommand implements Callable<Integer> {
    @Parameters(
            index = "0",
            paramLabel = "STREAM",
            description = "The stream's name, or a pattern with * for any characters.")
    String stream = "";

    @Parameters(
            index = "1",
            paramLabel = "DIR",
            description = "The log. For a pattern, it gets a folder for each stream.")
    Path folder = Path.of("");

    @Mixin
    SourceOptions source = new SourceOptions();

    @Override
    public Integer call() throws IOException {
        return new StreamTaker(stream, source)
                .run(session -> new Recording(session, stream, folder, source.keepsPlace(session)));
    }
}
