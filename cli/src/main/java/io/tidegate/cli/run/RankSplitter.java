package io.tidegate.cli.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Takes one output of a launcher apart into the bytes that each rank wrote, by the tags that the launcher put in. The thread that
 * reads that output owns it. Bytes are held as text of ISO 8859-1, in which each is one character.
 */
final class RankSplitter {
    /** The rank of what the launcher says itself. */
    static final int LAUNCHER = -1;

    /** srun sends a longer line in pieces of this size, and ends each as if it were a line. */
    private static final int SRUN_PIECE = 1024;

    private static final Pattern SRUN_TAG = Pattern.compile("^ *([0-9]{1,6}): ");
    private static final Pattern MPIRUN_TAG = Pattern.compile("\\[[0-9]+,([0-9]{1,6})]<std(?:out|err)>:");
    private static final int LONGEST_TAG = 40;

    private final Launcher launcher;
    private final int first;
    private final Receiver receiver;
    private String pending = "";
    private int rank = LAUNCHER;

    /** Takes what a rank wrote, in any pieces. */
    interface Receiver {
        void take(int rank, String bytes) throws IOException;
    }

    /** With no launcher, all is from the rank {@code first}. */
    RankSplitter(Launcher launcher, int first, Receiver receiver) {
        this.launcher = launcher;
        this.first = first;
        this.receiver = receiver;
    }

    /** Reads to the end. */
    void split(InputStream in) throws IOException {
        var buffer = new byte[64 * 1024];
        for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
            String bytes = new String(buffer, 0, count, ISO_8859_1);
            if (launcher == Launcher.LOCAL) {
                receiver.take(first, bytes);
                continue;
            }
            pending += bytes;
            int start = 0;
            for (int end = pending.indexOf('\n'); end >= 0; end = pending.indexOf('\n', start)) {
                line(pending.substring(start, end + 1));
                start = end + 1;
            }
            pending = pending.substring(start);
            if (launcher == Launcher.MPIRUN && pending.length() > buffer.length) {
                // All but what may be the beginning of a tag.
                int bracket = pending.indexOf('[', pending.length() - LONGEST_TAG);
                int cut = bracket < 0 ? pending.length() : bracket;
                line(pending.substring(0, cut));
                pending = pending.substring(cut);
            }
        }
        if (!pending.isEmpty()) {
            line(pending);
        }
    }

    private void line(String line) throws IOException {
        if (launcher == Launcher.SRUN) {
            Matcher tag = SRUN_TAG.matcher(line);
            boolean tagged = tag.find();
            String bytes = tagged ? line.substring(tag.end()) : line;
            receiver.take(
                    tagged ? Integer.parseInt(tag.group(1)) : LAUNCHER,
                    bytes.length() == SRUN_PIECE + 1 ? bytes.substring(0, SRUN_PIECE) : bytes);
            return;
        }
        int start = 0;
        for (Matcher tag = MPIRUN_TAG.matcher(line); tag.find(); start = tag.end()) {
            if (tag.start() > start) {
                receiver.take(rank, line.substring(start, tag.start()));
            }
            rank = Integer.parseInt(tag.group(1));
        }
        receiver.take(rank, line.substring(start));
        if (line.endsWith("\n")) {
            rank = LAUNCHER;
        }
    }
}
