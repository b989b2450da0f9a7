package io.tidegate.arrays;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A variable's name with slices as numpy writes them, such as {@code heat[:, 10:20:2, -1]}. Unlike numpy's, a bound outside the
 * shape is an error.
 */
record Slicing(String text, String name, List<String> slices) {
    private static final Pattern FORM = Pattern.compile("([^\\[]+?)\\s*(?:\\[(.*)])?");
    private static final Pattern SLICE =
            Pattern.compile("-?\\d{1,18}|(-?\\d{1,18})?:(-?\\d{1,18})?(:([1-9]\\d{0,17})?)?");

    static Slicing parse(String text) {
        Matcher form = FORM.matcher(text.strip());
        boolean matches = form.matches();
        List<String> slices = !matches || form.group(2) == null
                ? List.of()
                : List.of(form.group(2).replaceAll("\\s", "").split(",", -1));
        if (!matches || !slices.stream().allMatch(SLICE.asMatchPredicate())) {
            throw new IllegalArgumentException(
                    "'" + text + "' is no selection: write a name, and then for each axis an index or"
                            + " START:END:STRIDE with a positive stride, as in heat[:, 0:64:2, 128]");
        }
        return new Slicing(text.strip(), form.group(1), slices);
    }

    /** Returns whether an axis stays, which it does not if it is given as one index. */
    boolean keeps(int axis) {
        return slice(axis).contains(":");
    }

    Box of(Variable variable) {
        long[] shape = variable.shape();
        long[] start = new long[shape.length];
        long[] count = new long[shape.length];
        long[] stride = new long[shape.length];
        boolean fits = slices.size() <= shape.length;
        for (int axis = 0; axis < shape.length; axis++) {
            String[] parts = slice(axis).split(":", -1);
            start[axis] = bound(parts[0], 0, shape[axis]);
            long end = keeps(axis) ? bound(parts[1], shape[axis], shape[axis]) : start[axis] + 1;
            stride[axis] = parts.length < 3 || parts[2].isEmpty() ? 1 : Long.parseLong(parts[2]);
            count[axis] = (end - start[axis] + stride[axis] - 1) / stride[axis];
            fits &= start[axis] >= 0 && start[axis] <= end && end <= shape[axis];
        }
        if (!fits) {
            throw new IllegalArgumentException(text + " does not lie within " + variable);
        }
        return Box.of(start, count, stride);
    }

    private String slice(int axis) {
        return axis < slices.size() ? slices.get(axis) : ":";
    }

    private static long bound(String given, long otherwise, long length) {
        long index = given.isEmpty() ? otherwise : Long.parseLong(given);
        return index < 0 ? index + length : index;
    }
}
