package io.tidegate.cli.base;

import io.tidegate.attr.AttrList;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option of commands that move events. Filled in by the parser, then read on the same thread. */
public final class TraceOption {
    @Option(names = "--trace", paramLabel = "FILE", description = "Record this process's pulls, as JSON Lines.")
    @Nullable
    Path file;

    /** Returns the attribute that the option sets, if it was given. */
    public AttrList settings() {
        return file == null ? AttrList.empty() : AttrList.empty().with("trace", file);
    }
}
