package io.tidegate.tests.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** One process's log. Nothing is buffered, so what it has noted outlives a kill. Thread-safe. */
final class Journal implements AutoCloseable {
    final String run;
    private final FileOutputStream file;

    Journal(Path folder, String run) throws IOException {
        this.run = run;
        file = new FileOutputStream(folder.resolve(run + ".journal").toFile(), true);
    }

    /** Returns the entries of all journals in the folder, by time. */
    static List<Entry> readAll(Path folder) throws IOException {
        List<Entry> entries = new ArrayList<>();
        try (var files = Files.newDirectoryStream(folder, "*.journal")) {
            for (Path path : files) {
                String text = Files.readString(path);
                // A kill may cut the last line short.
                text.substring(0, text.lastIndexOf('\n') + 1).lines().forEach(line -> entries.add(Entry.parse(line)));
            }
        }
        entries.sort(Comparator.comparingLong(Entry::time));
        return entries;
    }

    synchronized void note(Entry.Kind kind, String subject, Object... values) {
        try {
            file.write((Entry.of(run, System.nanoTime(), kind, subject, values) + "\n").getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void failure(String subject, Throwable thrown) {
        note(Entry.Kind.FAILURE, subject, thrown.getClass().getSimpleName(), thrown.getMessage());
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
