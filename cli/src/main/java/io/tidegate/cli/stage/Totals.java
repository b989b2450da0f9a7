package io.tidegate.cli.stage;

import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.Output;
import java.util.Locale;

/** What a transfer has done. The transfer's thread owns it, and others read it once that has ended. */
final class Totals {
    long files;
    long folders;
    long links;
    long bytes;
    long identicalFiles;
    long resumedBytes;
    long reusedBytes;
    long transferredBytes;
    long removed;
    long skipped;
    long excluded;
    long failed;

    /** Counts a file that is complete at the receiver, or will be once the transfer has ended. */
    void addFile(long size) {
        files++;
        bytes += size;
    }

    /** Returns the fields that both ends report, followed by {@code more}. */
    Output.JsonFields json(boolean ok, Output.JsonFields more) {
        return json -> {
            json.writeBooleanField("ok", ok);
            json.writeNumberField("files", files);
            json.writeNumberField("folders", folders);
            json.writeNumberField("links", links);
            json.writeNumberField("bytes", bytes);
            json.writeNumberField("identicalFiles", identicalFiles);
            json.writeNumberField("resumedBytes", resumedBytes);
            json.writeNumberField("reusedBytes", reusedBytes);
            json.writeNumberField("transferredBytes", transferredBytes);
            json.writeNumberField("failed", failed);
            more.write(json);
        };
    }

    String describe() {
        return Messages.count(files, "file") + (links == 0 ? "" : ", " + Messages.count(links, "link")) + " and "
                + Messages.count(folders, "folder") + ", " + size(bytes)
                + (identicalFiles == 0 ? "" : "; " + Messages.count(identicalFiles, "file") + " already there")
                + (resumedBytes == 0 ? "" : "; resumed after " + size(resumedBytes))
                + (reusedBytes == 0 ? "" : "; " + size(reusedBytes) + " taken from earlier copies")
                + (removed == 0 ? "" : "; " + removed + " removed at the source")
                + (excluded == 0 ? "" : "; " + excluded + " excluded")
                + (failed == 0 ? "" : "; " + failed + " left out or out of date");
    }

    static String size(long bytes) {
        int unit = 0;
        double value = (double) bytes;
        for (; value >= 1000 && unit < 5; unit++) {
            value /= 1024;
        }
        return unit == 0 ? bytes + " B" : String.format(Locale.ROOT, "%.1f %siB", value, "KMGTP".charAt(unit - 1));
    }
}
