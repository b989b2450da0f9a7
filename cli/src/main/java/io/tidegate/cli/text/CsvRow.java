package io.tidegate.cli.text;

import java.util.BitSet;
import java.util.List;

/**
 * One row, which may span lines. Nothing changes it once it is made.
 *
 * @param line where it starts
 * @param text as it was written
 * @param cells with no quotes, and no spaces outside them
 * @param quoted which cells were in quotes
 */
record CsvRow(long line, String text, List<String> cells, BitSet quoted) {
    int width() {
        return cells.size();
    }

    /** Returns how many cells are not empty. */
    int filled() {
        int count = 0;
        for (String cell : cells) {
            count += cell.isEmpty() ? 0 : 1;
        }
        return count;
    }

    /** Tells whether something in it was written without quotes, which shows that its writer chose what to quote. */
    boolean hasBareCell() {
        for (int i = quoted.nextClearBit(0); i < cells.size(); i = quoted.nextClearBit(i + 1)) {
            if (!cells.get(i).isEmpty()) {
                return true;
            }
        }
        return false;
    }
}
