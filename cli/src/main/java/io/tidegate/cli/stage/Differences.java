package io.tidegate.cli.stage;

import io.tidegate.cli.stage.Wire.Held;
import io.tidegate.cli.stage.Wire.Need;
import java.io.EOFException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;

/** Compares a file with what the receiver has of it, and ships the rest. The sender's thread owns it. */
final class Differences {
    private final Shipper shipper;
    private final Totals totals;
    private final ProgressBar progress;
    private final Fingerprints fingerprints = new Fingerprints();

    Differences(Shipper shipper, Totals totals, ProgressBar progress) {
        this.shipper = shipper;
        this.totals = totals;
        this.progress = progress;
    }

    void settle(List<SourceFile> files, List<Held> held) {
        var byNumber = new HashMap<Long, Held>();
        held.forEach(one -> byNumber.put(one.file(), one));
        for (SourceFile source : files) {
            Held there = byNumber.get(source.number);
            if (there == null || (there.need() == Need.DATA && there.whole() == null && there.partialBytes() == 0)) {
                shipper.send(source, 0, source.stat.size());
            } else if (there.need() != Need.NOTHING && there.need() != Need.NO_PROOF) {
                compare(source, there);
            } else {
                progress.spared(source.stat.size());
                if (there.need() == Need.NO_PROOF) {
                    shipper.keep(source);
                }
            }
        }
        shipper.flush();
    }

    private void compare(SourceFile source, Held there) {
        long size = source.stat.size();
        long[] own;
        long resumed;
        boolean identical;
        try (FileChannel file = source.open()) {
            own = fingerprints.fine(file, Math.min(size, there.wholeBytes()), size);
            identical = there.wholeBytes() == size && Arrays.equals(own, there.whole());
            resumed =
                    identical ? 0 : fingerprints.agreeing(file, there.partial(), Math.min(size, there.partialBytes()));
            source.checkNothingFollows(file);
            source.checkUnchanged();
        } catch (IOException e) {
            shipper.drop(source, e instanceof EOFException ? source.wrongLength() : e);
            return;
        }
        boolean barred = there.need() == Need.COMPARISON
                || (there.need() == Need.EXTENSION && !Arrays.equals(own, there.whole()));
        progress.spared(identical || barred ? size : resumed);
        if (identical) {
            shipper.keep(source);
        } else if (barred) {
            shipper.different(source);
        } else {
            totals.resumedBytes += resumed;
            update(source, resumed, own, there);
        }
    }

    private void update(SourceFile source, long from, long[] own, Held there) {
        long size = source.stat.size();
        long stride = Fingerprints.fineStride(size);
        long[] theirs = Objects.requireNonNullElse(there.whole(), new long[0]);
        long next = from;
        for (int i = 0; i < Math.min(own.length, theirs.length) && !source.dropped; i++) {
            long end = Math.min((i + 1) * stride, Math.min(size, there.wholeBytes()));
            if (own[i] == theirs[i] && end > next) {
                long start = Math.max(next, i * stride);
                if (start > next) {
                    shipper.send(source, next, start);
                }
                shipper.reuse(source, start, end);
                progress.spared(end - start);
                next = end;
            }
        }
        if (next < size || next == from) {
            shipper.send(source, next, size);
        }
    }
}
