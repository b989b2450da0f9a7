package io.tidegate.cli.stat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Rows of text in aligned columns. It belongs to one thread. */
final class Table {
    private final Set<Integer> numeric = new HashSet<>();
    private final List<List<String>> rows = new ArrayList<>();

    /** A heading that starts with {@code >} is that of a column of numbers, which line up on the right. */
    Table(String... headings) {
        List<String> row = new ArrayList<>();
        for (String heading : headings) {
            if (heading.startsWith(">")) {
                numeric.add(row.size());
            }
            row.add(heading.replace(">", ""));
        }
        rows.add(row);
    }

    /** Takes one cell for each column. */
    void add(String... cells) {
        rows.add(List.of(cells));
    }

    /** Returns an empty line and then the table, or nothing if it has no rows. A column of empty cells is left out. */
    List<String> lines() {
        if (rows.size() == 1) {
            return List.of();
        }
        List<StringBuilder> lines =
                rows.stream().map(row -> new StringBuilder()).toList();
        for (int column = 0; column < rows.get(0).size(); column++) {
            int index = column;
            List<String> cells = rows.stream().map(row -> row.get(index)).toList();
            if (cells.stream().skip(1).allMatch(String::isEmpty)) {
                continue;
            }
            int width = cells.stream().mapToInt(Table::width).max().orElseThrow();
            for (int row = 0; row < cells.size(); row++) {
                String cell = cells.get(row);
                String gap = " ".repeat(width - width(cell));
                lines.get(row)
                        .append(numeric.contains(column) ? gap + cell : cell + gap)
                        .append("  ");
            }
        }
        return Stream.concat(
                        Stream.of(""),
                        lines.stream().map(line -> line.toString().stripTrailing()))
                .toList();
    }

    private static int width(String cell) {
        return cell.codePointCount(0, cell.length());
    }
}
