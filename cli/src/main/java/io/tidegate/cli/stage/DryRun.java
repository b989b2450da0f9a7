package io.tidegate.cli.stage;

import io.tidegate.cli.base.Messages;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Lists on standard output what would be sent, and counts it. The sender's thread owns it. */
final class DryRun implements Shipper {
    private final Totals totals;
    private final Omissions omissions;
    private final List<String> lines = new ArrayList<>();
    private final Consumer<List<String>> out;

    DryRun(Totals totals, Omissions omissions, Consumer<List<String>> out) {
        this.totals = totals;
        this.omissions = omissions;
        this.out = out;
    }

    @Override
    public void send(SourceFile source, long from, long to) {
        totals.transferredBytes += source.stat.isFile() ? to - from : 0;
        reached(source, to);
    }

    @Override
    public void reuse(SourceFile source, long from, long to) {
        totals.reusedBytes += to - from;
        reached(source, to);
    }

    @Override
    public void keep(SourceFile source) {
        if (source.stat.isFile()) {
            totals.identicalFiles++;
            totals.addFile(source.stat.size());
        }
    }

    @Override
    public void drop(SourceFile source, IOException cause) {
        omissions.cannotSend(source.path, Messages.reason(cause));
    }

    @Override
    public void different(SourceFile source) {
        omissions.cannotSend(
                source.path,
                "the receiver has a different file of that name, which it keeps unless you give --overwrite");
    }

    @Override
    public void flush() {
        out.accept(lines);
        lines.clear();
    }

    private void reached(SourceFile source, long offset) {
        if (offset < source.stat.size()) {
            return;
        }
        if (source.stat.isFile() && !Files.isReadable(source.path)) {
            omissions.cannotSend(source.path, "permission denied");
            return;
        }
        lines.add(source.path.toString());
        if (source.stat.isFile()) {
            totals.addFile(offset);
        }
    }
}
