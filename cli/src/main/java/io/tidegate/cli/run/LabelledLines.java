package io.tidegate.cli.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;

/**
 * Writes the output of ranks as whole lines, each after its rank's label, and is otherwise blind to the bytes. The thread that reads
 * that output owns it. All that share a target write under its lock.
 */
final class LabelledLines implements RankSplitter.Receiver {
    /** A longer line is broken, so that a process which never ends one cannot fill the heap. */
    private static final int LONGEST_LINE = 16 << 20;

    private final OutputStream target;
    private final IntFunction<String> labels;
    private final BiConsumer<Integer, String> watcher;
    private final Map<Integer, StringBuilder> unfinished = new TreeMap<>();

    /** The watcher is shown each line with its rank. */
    LabelledLines(OutputStream target, IntFunction<String> labels, BiConsumer<Integer, String> watcher) {
        this.target = target;
        this.labels = labels;
        this.watcher = watcher;
    }

    @Override
    public void take(int rank, String bytes) throws IOException {
        StringBuilder line = unfinished.computeIfAbsent(rank, first -> new StringBuilder());
        String label = "[" + labels.apply(rank) + "] ";
        var whole = new StringBuilder();
        for (int start = 0; start < bytes.length(); ) {
            int end = bytes.indexOf('\n', start);
            line.append(bytes, start, end < 0 ? bytes.length() : end);
            if (end >= 0 || line.length() > LONGEST_LINE) {
                whole.append(label).append(line).append('\n');
                watcher.accept(rank, line.toString());
                line.setLength(0);
            }
            start = end < 0 ? bytes.length() : end + 1;
        }
        synchronized (target) {
            target.write(whole.toString().getBytes(ISO_8859_1));
            target.flush();
        }
    }

    /** Writes the lines that were never ended. */
    void finish() throws IOException {
        for (Map.Entry<Integer, StringBuilder> line : unfinished.entrySet()) {
            if (!line.getValue().isEmpty()) {
                take(line.getKey(), "\n");
            }
        }
    }
}
