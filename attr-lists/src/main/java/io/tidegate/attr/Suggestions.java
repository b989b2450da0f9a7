package io.tidegate.attr;

import java.util.Collection;
import java.util.Locale;
import java.util.TreeSet;

/** Guesses which known word a mistyped one was meant to be. */
final class Suggestions {
    private Suggestions() {}

    /** Returns advice to end an error with: the nearest word, or all of them if none is near. */
    static String advise(String typed, Collection<String> known) {
        String word = typed.toLowerCase(Locale.ROOT);
        int limit = Math.max(1, (word.length() + 1) / 3);
        String nearest = null;
        int least = limit + 1;
        for (String candidate : known) {
            String other = candidate.toLowerCase(Locale.ROOT);
            int cost = Math.abs(word.length() - other.length()) > limit ? limit + 1 : distance(word, other);
            // A forgotten prefix or suffix, as in "period" for "pull.period", is near whatever its length.
            if (word.length() > 2 && (other.startsWith(word) || other.endsWith(word))) {
                cost = Math.min(cost, limit);
            }
            if (cost < least) {
                least = cost;
                nearest = candidate;
            }
        }
        if (nearest != null) {
            return "did you mean '" + nearest + "'?";
        }
        return known.isEmpty() ? "none is accepted here" : "expected one of " + String.join(", ", new TreeSet<>(known));
    }

    /** Counts the insertions, deletions, replacements and swaps of neighbours that turn one word into the other. */
    private static int distance(String a, String b) {
        int[][] cost = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                if (i == 0 || j == 0) {
                    cost[i][j] = i + j;
                    continue;
                }
                int replace = cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                cost[i][j] = Math.min(replace, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
                }
            }
        }
        return cost[a.length()][b.length()];
    }
}
