package io.tidegate.tests.support;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The sizes of a {@link Parcel}'s array and blocks, in bytes. Its text is those numbers, joined by plus signs. */
public record Shape(int array, List<Integer> blocks) {
    public static final int KIB = 1024;
    public static final int MIB = 1024 * KIB;
    public static final Shape SMALL = array(40);
    /** Above every route's piggyback limit. */
    public static final Shape LARGE = blocks(3 * MIB + 5);

    public static Shape array(int bytes) {
        return new Shape(bytes, List.of());
    }

    public static Shape blocks(Integer... bytes) {
        return new Shape(0, List.of(bytes));
    }

    /** Inline and pulled events in turn, so that one kind overtaking the other shows. */
    public static List<Shape> mixed(int rounds) {
        return IntStream.range(0, rounds)
                .mapToObj(i -> List.of(array(i), blocks(MIB + i), array(900 + i), blocks(i), array(MIB / 2 + i)))
                .flatMap(List::stream)
                .toList();
    }

    public static Shape parse(String text) {
        List<Integer> sizes = Stream.of(text.split("\\+")).map(Integer::valueOf).toList();
        return new Shape(sizes.get(0), sizes.subList(1, sizes.size()));
    }

    @Override
    public String toString() {
        return array + blocks.stream().map(bytes -> "+" + bytes).collect(Collectors.joining());
    }
}
