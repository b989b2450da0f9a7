package io.tidegate.tests.fuzz;

import io.tidegate.DynamicEvent;
import io.tidegate.internal.format.Codecs;
import io.tidegate.internal.format.Encoder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** An event with fields of many sorts. */
public record Sample(
        long n,
        String text,
        Double x,
        boolean on,
        char sign,
        Colour colour,
        Instant at,
        Duration took,
        UUID id,
        int[][] grid,
        List<Point> points,
        Map<Point, String> names) {
    static final String JSON = "{\"n\":1,\"text\":\"é\\n\",\"x\":2.5,\"on\":true,\"none\":null,\"big\":1e999,"
            + "\"points\":[{\"x\":1,\"y\":2},{\"x\":123456789012345678901234567890},null],\"any\":[1,\"a\",{\"b\":[]}]}";

    public enum Colour {
        RED,
        GREEN
    }

    public record Point(int x, int y) {}

    static Sample of(String text) {
        var point = new Point(1, 2);
        return new Sample(
                7,
                text,
                2.5,
                true,
                'c',
                Colour.RED,
                Instant.ofEpochSecond(5),
                Duration.ofMillis(3),
                new UUID(1, 2),
                new int[][] {{1, 2}, {}},
                List.of(point),
                Map.of(point, "a"));
    }

    static DynamicEvent dynamic() {
        return DynamicEvent.fromJson(JSON);
    }

    static byte[] formatBytes(Object event) {
        return Codecs.toBytes(encoder(event).formatOf(event));
    }

    static byte[] bytes(Object event) {
        Encoder<Object> encoder = encoder(event);
        byte[] bytes = new byte[(int) encoder.sizeOf(event)];
        encoder.encode(event, Target.buffer(bytes), 0, bytes.length, new ArrayList<>());
        return bytes;
    }

    @SuppressWarnings("unchecked")
    private static Encoder<Object> encoder(Object event) {
        return Codecs.encoder((Class<Object>) event.getClass());
    }
}
