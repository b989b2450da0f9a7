package io.tidegate.arrays;

import io.tidegate.Block;
import io.tidegate.Pull;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** One {@code get}: it pulls a selection in slabs, and copies each to its place while the next ones come. One thread uses it. */
final class BoxReading {
    private static final int SLABS_IN_FLIGHT = 4;

    private final ElementType type;
    private final Box selection;
    private final Object target;
    private final long[] targetStrides;
    private final Patience patience;
    private final long pipelineBytes;
    private final ArrayDeque<Slab> inFlight = new ArrayDeque<>();
    private long bytesInFlight;

    private record Slab(Box cells, Order order, Pull pull) {}

    /** The cells along one axis of a slab, and how far apart they lie in the target. */
    private record Axis(int count, int stride) {}

    BoxReading(ElementType type, Box selection, Order order, Object target, Patience patience, long pipelineBytes) {
        this.type = type;
        this.selection = selection;
        this.target = target;
        this.patience = patience;
        this.pipelineBytes = pipelineBytes;
        targetStrides = order.strides(selection.count);
    }

    /** Fills the target from boxes that each have some of the selection. */
    void read(List<WrittenBox> sources) {
        try {
            sources.forEach(source -> ask(source, selection.within(source.box())));
            while (!inFlight.isEmpty()) {
                finishOldest();
            }
        } finally {
            inFlight.forEach(slab -> slab.pull.close());
        }
    }

    private void ask(WrittenBox source, Box cells) {
        long bytes = cells.cells() * type.bytes();
        if (bytes > pipelineBytes / SLABS_IN_FLIGHT && cells.cells() > 1) {
            int slowest = IntStream.of(source.order().axes(cells.count.length))
                    .filter(axis -> cells.count[axis] > 1)
                    .reduce(0, (faster, slower) -> slower);
            long half = cells.count[slowest] / 2;
            ask(source, cells.cut(slowest, 0, half));
            ask(source, cells.cut(slowest, half, cells.count[slowest]));
            return;
        }
        while (!inFlight.isEmpty() && bytesInFlight + bytes > pipelineBytes) {
            finishOldest();
        }
        inFlight.add(new Slab(cells, source.order(), source.pull(cells, type)));
        bytesInFlight += bytes;
    }

    private void finishOldest() {
        Slab slab = inFlight.remove();
        try (Pull pull = slab.pull) {
            Block block = pull.await(patience.left());
            bytesInFlight -= block.length();
            place(slab, block);
        }
    }

    private void place(Slab slab, Block block) {
        Box cells = slab.cells;
        List<Axis> axes = new ArrayList<>();
        int first = 0;
        for (int axis : slab.order.axes(cells.count.length)) {
            int count = (int) cells.count[axis];
            int stride = (int) targetStrides[axis];
            first += (int) ((cells.start[axis] - selection.start[axis]) / selection.stride[axis]) * stride;
            Axis inner = axes.isEmpty() ? null : axes.get(axes.size() - 1);
            if (inner != null && (long) inner.count * inner.stride == stride) {
                axes.set(axes.size() - 1, new Axis(inner.count * count, inner.stride));
            } else if (count > 1) {
                axes.add(new Axis(count, stride));
            }
        }
        Axis row = axes.isEmpty() ? new Axis(1, 1) : axes.remove(0);
        Object spare = row.stride == 1 ? target : type.newArray(row.count);
        for (int done = 0; done < cells.cells(); done += row.count) {
            int at = first;
            int rest = done / row.count;
            for (Axis axis : axes) {
                at += rest % axis.count * axis.stride;
                rest /= axis.count;
            }
            type.get(block, (long) done * type.bytes(), spare, row.stride == 1 ? at : 0, row.count);
            for (int i = 0; row.stride != 1 && i < row.count; i++) {
                System.arraycopy(spare, i, target, at + i * row.stride, 1);
            }
        }
    }
}
