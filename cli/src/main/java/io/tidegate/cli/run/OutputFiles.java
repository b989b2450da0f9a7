package io.tidegate.cli.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tidegate.TidegateException;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.stones.StonePlan;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import org.apache.commons.io.IOUtils;

/** Appends the standard output of ranks to their files, byte for byte. The thread that reads that output owns it. */
final class OutputFiles implements RankSplitter.Receiver, Closeable {
    private final String pattern;
    private final Map<Integer, OutputStream> files = new HashMap<>();

    OutputFiles(String pattern) {
        this.pattern = pattern;
    }

    /** Makes an empty file for each rank, before the first start. */
    static void create(String pattern, int ranks) {
        for (int rank = 0; rank < ranks; rank++) {
            Path file = file(pattern, rank);
            try {
                Files.createDirectories(file.resolveSibling(""));
                Files.write(file, new byte[0]);
            } catch (IOException e) {
                throw failure(file, e);
            }
        }
    }

    /** Ends a line that a killed rank left unfinished, so that its successor's first line is one of its own. */
    static void endLine(String pattern, int rank) {
        Path path = file(pattern, rank);
        try (var file = new RandomAccessFile(path.toFile(), "rw")) {
            if (file.length() > 0) {
                file.seek(file.length() - 1);
                if (file.read() != '\n') {
                    file.write('\n');
                }
            }
        } catch (IOException e) {
            throw failure(path, e);
        }
    }

    @Override
    public void take(int rank, String bytes) {
        try {
            OutputStream out = files.get(rank);
            if (out == null) {
                out = Files.newOutputStream(file(pattern, rank), StandardOpenOption.APPEND);
                files.put(rank, out);
            }
            out.write(bytes.getBytes(ISO_8859_1));
        } catch (IOException e) {
            throw failure(file(pattern, rank), e);
        }
    }

    @Override
    public void close() throws IOException {
        IOUtils.close(files.values().toArray(Closeable[]::new));
    }

    private static Path file(String pattern, int rank) {
        return Path.of(pattern.replace(StonePlan.RANK, Integer.toString(rank))).toAbsolutePath();
    }

    private static TidegateException failure(Path file, IOException cause) {
        return new TidegateException("cannot write " + file + ": " + Messages.reason(cause), cause);
    }
}
