package io.tidegate.cli.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds in the standard error of one launch which rank failed, and why. The cause is that rank's last line that is not indented,
 * which is the exception in a stack trace of Java's or of Python's. The thread that reads owns it, and then the one that joins that.
 */
final class LastWords {
    private static final int LONGEST = 2000;

    /** How srun and mpirun name the rank whose failure ended the others. */
    private static final Pattern CULPRIT = Pattern.compile(
            "^srun: error: \\S+ tasks? ([0-9]{1,6})|Process name: \\[\\[[0-9,]+],([0-9]{1,6})]|process rank ([0-9]{1,6}) with PID");

    /** srun's own status is the highest of its tasks', which include those that it ended. */
    private static final Pattern SRUN_STATUS =
            Pattern.compile(": (?:Exited with exit code ([0-9]{1,3})|(Killed|Out Of Memory))");

    private static final int MOST_QUOTED = 3;
    private static final int KILLED = 137;

    private final Map<Integer, String> lines = new HashMap<>();
    private int culprit;
    private OptionalInt status = OptionalInt.empty();

    /** Takes the one rank of the launch, or {@link RankSplitter#LAUNCHER} if it has several. */
    LastWords(int rank) {
        culprit = rank;
    }

    /** Takes a line, whose characters are its bytes. */
    void note(int rank, String line) {
        if (rank == RankSplitter.LAUNCHER && culprit == RankSplitter.LAUNCHER) {
            Matcher named = CULPRIT.matcher(line);
            if (named.find()) {
                culprit = Integer.parseInt(Stream.of(1, 2, 3)
                        .map(named::group)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElseThrow());
                Matcher told = SRUN_STATUS.matcher(line);
                if (told.find()) {
                    status = OptionalInt.of(told.group(1) == null ? KILLED : Integer.parseInt(told.group(1)));
                }
            }
        }
        if (!line.isEmpty()
                && !Character.isWhitespace(line.charAt(0))
                && !line.startsWith("---")
                && !line.startsWith("slurmstepd")) {
            // A launcher gives its cause first, and advice after it.
            lines.merge(
                    rank,
                    line.substring(0, Math.min(line.length(), LONGEST)),
                    (first, last) -> rank == RankSplitter.LAUNCHER ? first : last);
        }
    }

    /** Returns the failure of a launch that exited with a status, and whose ranks have these labels. */
    Failure failure(IntFunction<String> labels, int exitStatus) {
        String cause = culprit == RankSplitter.LAUNCHER ? rarestLines() : lines.getOrDefault(culprit, "");
        if (cause.isEmpty()) {
            cause = lines.getOrDefault(RankSplitter.LAUNCHER, "");
        }
        return new Failure(
                labels.apply(culprit),
                status.orElse(exitStatus),
                new String(cause.getBytes(ISO_8859_1), UTF_8).strip().replaceFirst("^tidegate: ", ""));
    }

    /** mpirun does not always name the rank. The one that failed is likely to have said something that the others did not. */
    private String rarestLines() {
        return lines.entrySet().stream()
                .filter(line -> line.getKey() != RankSplitter.LAUNCHER)
                .collect(Collectors.groupingBy(Map.Entry::getValue, TreeMap::new, Collectors.counting()))
                .entrySet()
                .stream()
                .sorted(Map.Entry.comparingByValue())
                .limit(MOST_QUOTED)
                .map(Map.Entry::getKey)
                .collect(Collectors.joining("; or: "));
    }
}
