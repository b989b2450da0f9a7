package io.tidegate.internal.memory;

import io.tidegate.spi.Segment;
import java.nio.ByteBuffer;
import java.util.List;

/** Takes the page faults of new mappings in advance. They cost several times as much as copying the pages. */
public final class Pages {
    private static final int PAGE = 4096;

    @SuppressWarnings("unused") // storing it keeps the compiler from dropping the loads
    private static volatile int sum;

    private Pages() {}

    /** For memory whose contents do not matter. */
    public static void write(List<Segment> segments) {
        for (Segment segment : segments) {
            ByteBuffer view = segment.view();
            for (int at = 0; at < view.limit(); at += PAGE) {
                view.put(at, (byte) 0);
            }
        }
    }

    /** A fault maps its neighbours too, but in a guest the first use of each of those is nearly as slow. */
    public static void read(Segment segment) {
        int bits = 0;
        ByteBuffer view = segment.view();
        for (int at = 0; at < view.limit(); at += PAGE) {
            bits |= view.get(at);
        }
        sum = bits;
    }
}
