package io.tidegate.cli.text;

import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the signs that a table's first row is data and not a header. Any thread may use it. */
final class FirstRow {
    /** Dates, times, amounts and codes; dates that start with a month's name; mail and web addresses; UUIDs. */
    private static final Pattern VALUE = Pattern.compile("[-+(\\p{Sc}]*+\\d|\\p{L}{3,9}+\\.? \\d\\d?,? \\d{4}"
            + "|[^@\\s]++@[^@\\s.]++\\.|[a-z]++://|\\p{XDigit}{8}-\\p{XDigit}{4}-");

    private static final Pattern MISSING_NUMBER = Pattern.compile("(?i)#?n/?a|nan|null|none|-?inf|-");

    private static final Pattern DIGITS = Pattern.compile("\\d+");

    private FirstRow() {}

    /** Returns a cell of {@code first} that is a value like those below it, or null if the row passes for a header. */
    static @Nullable String valueIn(CsvRow first, List<CsvRow> below) {
        boolean quotesMeanText = first.hasBareCell();
        String repeated = null;
        boolean namesNumbers = false;
        for (int i = 0; i < first.width(); i++) {
            String name = first.cells().get(i);
            if (name.isEmpty()
                    || Cells.isMarked(name)
                    || (quotesMeanText && first.quoted().get(i))) {
                continue;
            }
            if (below.isEmpty() && VALUE.matcher(name).lookingAt()) {
                return name;
            }
            for (CsvRow row : below) {
                if (i >= row.width()
                        || row.text().equals(first.text())
                        || (quotesMeanText && row.quoted().get(i))) {
                    continue;
                }
                String cell = row.cells().get(i);
                if (name.equals(cell) && name.chars().allMatch(Character::isLetter) && !Cells.isBoolean(name)) {
                    repeated = name;
                } else if (areAlike(name, cell)) {
                    return name;
                }
                namesNumbers |= DecimalMark.isNumber(cell);
            }
        }
        // A word may well recur under a name, so that counts only if nothing speaks for a header.
        return namesNumbers ? null : repeated;
    }

    /** Tells whether a name and a cell below it could be two values of one column. */
    static boolean areAlike(String name, String cell) {
        if (DecimalMark.isNumber(cell)) {
            return MISSING_NUMBER.matcher(name).matches()
                    || DIGITS.matcher(name).matches();
        } else if (DIGITS.matcher(name)
                .replaceAll("0")
                .equals(DIGITS.matcher(cell).replaceAll("0"))) {
            return true;
        } else if (VALUE.matcher(name).lookingAt()) {
            return VALUE.matcher(cell).lookingAt();
        }
        return Cells.isBoolean(name) ? Cells.isBoolean(cell) : Cells.isNested(name) && Cells.isNested(cell);
    }
}
