package io.tidegate.cli.stage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the names offered for one folder that its file system takes for the same. Names that look alike are tried out
 * on it. The transfer's thread owns it.
 */
final class NameClashes {
    private final Path folder;
    private final Map<String, List<Path>> byLikeness = new HashMap<>();

    NameClashes(Path folder) {
        this.folder = folder;
    }

    /** Returns text that is equal for names which differ only by case, Unicode form, or final dots and spaces. */
    static String likeness(byte[] name) {
        String text = Normalizer.normalize(new String(name, UTF_8), Normalizer.Form.NFKD);
        if (text.indexOf(Names.UNDECODABLE) >= 0) {
            text = new String(name, ISO_8859_1);
        }
        int end = text.length();
        while (end > 0 && (text.charAt(end - 1) == '.' || text.charAt(end - 1) == ' ')) {
            end--;
        }
        return text.substring(0, end).toLowerCase(Locale.ROOT).toUpperCase(Locale.ROOT);
    }

    /** Notes a name, and returns the earlier one that is the same to the file system, if any. */
    @Nullable
    Path add(Path name, String likeness) throws IOException {
        List<Path> alike = byLikeness.computeIfAbsent(likeness, key -> new ArrayList<>(1));
        Path same = alike.isEmpty() ? null : tryOut(name, alike);
        if (same == null) {
            alike.add(name);
        }
        return same;
    }

    void clear() {
        byLikeness.clear();
    }

    /** A new folder follows the rules of the one that it is in. */
    private @Nullable Path tryOut(Path name, List<Path> alike) throws IOException {
        Destination.checkNoLinks(folder);
        Path trial = Files.createTempDirectory(folder, ".tidegate-names-");
        try {
            Path file = Files.createFile(trial.resolve(name));
            try {
                return alike.stream()
                        .filter(other -> Files.exists(trial.resolve(other), NOFOLLOW_LINKS))
                        .findFirst()
                        .orElse(null);
            } finally {
                Files.delete(file);
            }
        } finally {
            Files.delete(trial);
        }
    }
}
