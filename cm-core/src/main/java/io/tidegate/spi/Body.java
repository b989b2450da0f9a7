package io.tidegate.spi;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** The bytes of a large event that are pulled: segments, none empty, read as one run. Immutable. */
public final class Body {
    private final List<Segment> segments;
    private final long[] starts;
    private final long length;

    /**
     * Joins segments.
     *
     * @param segments the parts, in order
     */
    public Body(List<Segment> segments) {
        this.segments = List.copyOf(segments);
        starts = new long[segments.size()];
        long total = 0;
        for (int i = 0; i < starts.length; i++) {
            starts[i] = total;
            total += this.segments.get(i).length();
        }
        length = total;
    }

    /** {@return the parts, in order} */
    public List<Segment> segments() {
        return segments;
    }

    /** {@return the number of bytes} */
    public long length() {
        return length;
    }

    /** {@return the longest run that starts at {@code offset}, lies in one segment, and has at most {@code most} bytes} */
    public Segment run(long offset, long most) {
        int found = Arrays.binarySearch(starts, Objects.checkIndex(offset, length));
        int index = found >= 0 ? found : -found - 2;
        Segment segment = segments.get(index);
        int skipped = (int) (offset - starts[index]);
        return new Segment(
                segment.slab(), segment.offset() + skipped, (int) Math.min(segment.length() - skipped, most));
    }
}
