package io.tidegate.cli.text;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tells rows of totals from data, by their labels and the sums of the rows above. It belongs to the thread that reads. */
final class TotalsRows {
    enum Verdict {
        DATA,
        TOTALS,
        DOUBTFUL
    }

    private static final String WORD =
            "(?:(?:grand |sub[- ]?)?total(?:s|e|es|en)?|totaal|totalt|totaux|sum|summa|suma|somme"
                    + "|(?:gesamt|zwischen)?summe|(?:ins)?gesamt|gesamtergebnis|razem|итого|всего|合計|合计|总计)";
    private static final int FLAGS = Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CHARACTER_CLASS;
    private static final Pattern LABEL = Pattern.compile(WORD + " ?:?", FLAGS);
    private static final Pattern LONGER_LABEL = Pattern.compile(WORD + "\\b.*|\\w.* " + WORD + ":?", FLAGS);
    private static final int LONGEST_LABEL = 60;

    /** The error that adding doubles may have gathered, as a part of their sum. */
    private static final double ROUNDING = 1e-9;

    private final double[] sums;
    private final double[] sumsSinceTotals;
    private long rows;
    private boolean hasNumbers;
    private boolean firstColumnFull = true;

    TotalsRows(int columns) {
        sums = new double[columns];
        sumsSinceTotals = new double[columns];
    }

    /** Tells whether a text is a label such as "Total", or has one at either end, as "North total" does. */
    static boolean mayBeLabel(String text) {
        return text.length() <= LONGEST_LABEL && LONGER_LABEL.matcher(text).matches();
    }

    /**
     * Judges the next row, and adds it to the sums if it is data.
     *
     * @param values each cell as JSON, or null where it is text
     * @param quotesMeanData whether the file's writer chose what to quote, so that a label in quotes is none
     */
    Verdict judge(CsvRow row, @Nullable String[] values, boolean quotesMeanData) {
        Verdict verdict = hasNumbers ? verdictOn(row, values, quotesMeanData) : Verdict.DATA;
        if (verdict != Verdict.DATA) {
            Arrays.fill(sumsSinceTotals, 0);
            return verdict;
        }
        rows++;
        firstColumnFull &= !row.cells().get(0).isEmpty();
        for (int i = 0; i < values.length; i++) {
            String value = values[i];
            if (value != null && Cells.isJsonNumber(value)) {
                double number = Double.parseDouble(value);
                sums[i] += number;
                sumsSinceTotals[i] += number;
                hasNumbers = true;
            }
        }
        return verdict;
    }

    private Verdict verdictOn(CsvRow row, @Nullable String[] values, boolean quotesMeanData) {
        int first = Arrays.asList(values).indexOf(null);
        String label = first < 0 ? "" : row.cells().get(first);
        boolean possible = first < 0
                ? firstColumnFull && row.cells().get(0).isEmpty()
                : !(quotesMeanData && row.quoted().get(first)) && mayBeLabel(label);
        if (!possible) {
            return Verdict.DATA;
        }
        int numbers = 0;
        int matches = 0;
        boolean otherText = false;
        for (int i = 0; i < values.length; i++) {
            String value = values[i];
            if (value == null) {
                // Text under numbers may be a sum in a form such as $1,200.
                otherText |= i != first && sums[i] == 0;
            } else if (Cells.isJsonNumber(value)) {
                numbers++;
                matches += spells(value, sums[i]) || spells(value, sumsSinceTotals[i]) ? 1 : 0;
            }
        }
        boolean someAddUp = rows >= 2 && matches > 0;
        boolean allAddUp = someAddUp && matches == numbers;
        if (LABEL.matcher(label).matches() && !otherText) {
            return allAddUp ? Verdict.TOTALS : Verdict.DOUBTFUL;
        }
        return (first < 0 ? allAddUp : someAddUp) ? Verdict.DOUBTFUL : Verdict.DATA;
    }

    /** Tells whether a number is the sum, rounded to the digits that it shows. */
    private static boolean spells(String number, double sum) {
        var shown = new BigDecimal(number);
        return Math.abs(shown.doubleValue() - sum) <= shown.ulp().doubleValue() / 2 + Math.abs(sum) * ROUNDING;
    }
}
