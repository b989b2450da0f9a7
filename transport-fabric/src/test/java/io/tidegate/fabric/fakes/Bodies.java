package io.tidegate.fabric.fakes;

import io.tidegate.spi.Body;
import io.tidegate.spi.Segment;
import io.tidegate.spi.Slab;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Bodies whose segments neither start at a slab's start nor touch each other. */
public final class Bodies {
    private static final int GAP = 3;

    private Bodies() {}

    public static Body blank(int length, int segmentLength) {
        int gaps = GAP * (length / segmentLength + 1);
        return cut(new Slab(ByteBuffer.allocateDirect(length + gaps)), length, segmentLength);
    }

    public static Body random(int length, int segmentLength) {
        return fill(blank(length, segmentLength));
    }

    public static Body random(Slab slab, int length, int segmentLength) {
        return fill(cut(slab, length, segmentLength));
    }

    public static ByteBuffer contents(Body body) {
        ByteBuffer all = ByteBuffer.allocate((int) body.length());
        body.segments().forEach(segment -> all.put(segment.view()));
        return all.flip();
    }

    private static Body cut(Slab slab, int length, int segmentLength) {
        List<Segment> segments = new ArrayList<>();
        for (int start = 0; start < length; start += segmentLength) {
            segments.add(
                    new Segment(slab, start + GAP * (segments.size() + 1), Math.min(segmentLength, length - start)));
        }
        return new Body(segments);
    }

    private static Body fill(Body body) {
        Random random = new Random(body.length());
        for (Segment segment : body.segments()) {
            byte[] bytes = new byte[segment.length()];
            random.nextBytes(bytes);
            segment.view().put(bytes);
        }
        return body;
    }
}
