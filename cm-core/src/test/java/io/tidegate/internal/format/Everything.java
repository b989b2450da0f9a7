package io.tidegate.internal.format;

import io.tidegate.Block;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** An event with a field of every sort. */
record Everything(
        boolean flag,
        byte b,
        short s,
        char c,
        String text,
        int i,
        long l,
        float f,
        double d,
        Boxes boxes,
        Colour colour,
        Instant at,
        Duration took,
        UUID id,
        Grids grids,
        List<Point> points,
        Map<Point, Map<Colour, List<String>>> index,
        Block block,
        long last) {
    enum Colour {
        RED,
        GREEN {
            @Override
            public String toString() {
                return "not its name";
            }
        },
        BLUE
    }

    record Point(int x, int y) {}

    record Boxes(Boolean flag, Byte b, Short s, Character c, Integer i, Long l, Float f, Double d) {}

    record Grids(
            boolean[] flags, byte[] b, short[] s, char[] c, int[][] i, long[] l, float[] f, double[] d, String[] t) {}

    static Everything sample() {
        return new Everything(
                true,
                (byte) -1,
                (short) -2,
                '\uffff',
                "longer than sixteen characters",
                -3,
                Long.MIN_VALUE,
                1.5f,
                -2.5,
                new Boxes(true, (byte) 1, (short) 2, 'c', null, 5000L, 6f, 7d),
                Colour.GREEN,
                Instant.MIN.plusNanos(1),
                Duration.ofMillis(-1500),
                new UUID(-1, 2),
                new Grids(
                        new boolean[] {true, false},
                        new byte[] {1},
                        new short[] {-2},
                        new char[] {'x'},
                        new int[][] {{1, 2}, null, {}},
                        new long[] {4},
                        new float[] {5},
                        new double[] {6},
                        new String[] {"é€😀", null, ""}),
                Arrays.asList(new Point(1, 2), null),
                new HashMap<>(Map.of(new Point(3, 4), new HashMap<>(Map.of(Colour.BLUE, List.of("a"))))),
                Wire.block(),
                42);
    }
}
