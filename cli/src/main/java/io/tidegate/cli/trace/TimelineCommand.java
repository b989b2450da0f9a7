package io.tidegate.cli.trace;

import io.tidegate.TidegateException;
import io.tidegate.attr.AttrException;
import io.tidegate.attr.Units;
import io.tidegate.cli.base.Exit;
import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.trace.Trace.Span;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tidegate timeline}. It belongs to the main thread. */
@Command(
        name = "timeline",
        customSynopsis = "tidegate timeline TRACE -o FILE.svg [--range FROM..TO]",
        description = "Draw a receiver's pulls against its windows, one lane per producer.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  tidegate demo --trace run.jsonl",
            "  tidegate timeline run.jsonl -o run.svg",
            "  tidegate timeline run.jsonl -o detail.svg --range 500ms..1s"
        })
public final class TimelineCommand implements Callable<Integer> {
    @Parameters(paramLabel = "TRACE", description = "The file that a receiver wrote, given --trace.")
    Path trace = Path.of("");

    @Option(
            names = {"-o", "--output"},
            required = true,
            paramLabel = "FILE.svg",
            description = "Where to write the picture.")
    Path output = Path.of("");

    @Option(names = "--range", paramLabel = "FROM..TO", description = "Draw only this part of the time axis.")
    @Nullable
    String range;

    @Override
    public Integer call() {
        Span wanted = range == null ? new Span(0, Long.MAX_VALUE) : parse(range);
        Timeline timeline = Timeline.read(trace, Messages::say);
        if (timeline.lanes().isEmpty()) {
            throw new InputException(trace + " holds no pulls, so there is nothing to draw; only a receiver pulls,"
                    + " and small events come without a pull");
        }
        String picture = SvgTimeline.draw(timeline, view(timeline.extent(), wanted));
        try {
            if (Files.exists(output) && Files.isSameFile(trace, output)) {
                throw new InputException("-o " + output + " would overwrite the trace; name another file");
            }
            Files.writeString(output, picture);
        } catch (IOException e) {
            throw new TidegateException("cannot write " + output + ": " + Messages.reason(e), e);
        }
        return Exit.DONE;
    }

    private static Span view(Span extent, Span wanted) {
        long length = extent.end() - extent.start();
        if (wanted.start() >= length) {
            throw new InputException("--range begins after the last pull, which ends at "
                    + Units.formatDuration(Duration.ofNanos(length)));
        }
        return new Span(extent.start() + wanted.start(), extent.start() + Math.min(length, wanted.end()));
    }

    private static Span parse(String range) {
        int dots = range.indexOf("..");
        if (dots < 0) {
            throw new InputException("--range " + range + ": expected two times, as in 500ms..1s");
        }
        try {
            long from = Units.parseDuration(range.substring(0, dots)).toNanos();
            long to = Units.parseDuration(range.substring(dots + 2)).toNanos();
            if (from >= to) {
                throw new InputException("--range " + range + ": it must end after it begins");
            }
            return new Span(from, to);
        } catch (AttrException e) {
            throw new InputException("--range " + range + ": " + e.getMessage());
        }
    }
}
