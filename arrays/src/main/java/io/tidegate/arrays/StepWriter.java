package io.tidegate.arrays;

import io.tidegate.Block;
import io.tidegate.ClosedException;
import io.tidegate.ConnectionManager;
import io.tidegate.Publication;
import io.tidegate.attr.Units;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;

/**
 * One writer's share of a step. A {@code put} copies cells that are a flat array of a primitive type, so the program may change
 * them at once. If one throws, nothing of the step is sent, and readers miss it whole.
 *
 * <p><b>Threads.</b> It belongs to its writer's thread.
 */
public final class StepWriter implements AutoCloseable {
    /** Parts below this size share one block, as an event has few. */
    private static final int SMALL_BYTES = 256 * 1024;

    private static final int LARGE_PARTS_LIMIT = 254;

    private final ConnectionManager manager;
    private final long memory;
    private final long number;
    private final BiConsumer<List<Piece.Part>, List<Block>> submit;
    private final List<Piece.Part> parts = new ArrayList<>();
    private final List<Small> small = new ArrayList<>();

    /** Those of the large parts, until the shared one is put before them. */
    private final List<Block> blocks = new ArrayList<>();

    private long smallBytes;
    private long largeBytes;
    private boolean closed;

    private record Small(Object cells, long offset) {}

    StepWriter(ConnectionManager manager, long memory, long number, BiConsumer<List<Piece.Part>, List<Block>> submit) {
        this.manager = manager;
        this.memory = memory;
        this.number = number;
        this.submit = submit;
    }

    /** {@return the step's number} */
    public long number() {
        return number;
    }

    /** Puts a box, in C order, of a variable whose type is that of the cells. */
    public void put(String name, long[] shape, long[] start, long[] count, Object cells) {
        orAbandon(() -> add(Variable.of(name, ElementType.of(cells), shape), Box.of(start, count), Order.C, cells));
    }

    /** Puts a box of a variable, in C order. */
    public void put(Variable variable, Box box, Object cells) {
        put(variable, box, Order.C, cells);
    }

    /**
     * Puts a box of a variable. A writer may put any number of boxes of one, or none. It waits while {@code memory.send} is full.
     *
     * @throws IllegalArgumentException if the box has strides or lies outside the shape, or the array has another type or length
     */
    public void put(Variable variable, Box box, Order order, Object cells) {
        orAbandon(() -> add(variable, box, order, cells));
    }

    /**
     * Puts a box whose cells the program has computed in a block, little-endian. Nothing is copied, so it must not change them
     * afterwards; it may go on reading them, and still closes the block.
     *
     * @throws IllegalArgumentException if the box has strides or lies outside the shape, or the block has another length
     */
    public void put(Variable variable, Box box, Order order, Block cells) {
        orAbandon(() -> {
            variable.check(box);
            requireNoStrides(variable, box);
            if (cells.length() != box.cells() * variable.type().bytes() || blocks.size() == LARGE_PARTS_LIMIT) {
                throw new IllegalArgumentException(box + " of " + variable + " takes a block of "
                        + box.cells() * variable.type().bytes() + " bytes, one of " + LARGE_PARTS_LIMIT
                        + " in a step; this has " + cells.length() + ", and follows " + blocks.size());
            }
            requireRoom(variable, cells.length(), false);
            addLarge(variable, box, order, cells.retain());
        });
    }

    /** Puts a scalar. Other writers may put it too, with the same value. */
    public void put(String name, long value) {
        put(name, new long[0], new long[0], new long[0], new long[] {value});
    }

    /** Puts a scalar. Other writers may put it too, with the same value. */
    public void put(String name, double value) {
        put(name, new long[0], new long[0], new long[0], new double[] {value});
    }

    /** Sends nothing of this step, so that readers miss it whole. It does nothing once the step is closed. */
    public void abandon() {
        closed = true;
        blocks.forEach(Block::close);
        blocks.clear();
        small.clear();
    }

    /** Sends the step, and may wait as {@link Publication#submit} does. Closing twice is harmless. */
    @Override
    public void close() {
        if (closed) {
            return;
        }
        try {
            Block shared = manager.allocate(Math.max(1, smallBytes));
            blocks.add(0, shared);
            small.forEach(part -> ElementType.of(part.cells).put(part.cells, shared, part.offset));
            submit.accept(parts, blocks);
        } finally {
            abandon();
        }
    }

    boolean isClosed() {
        return closed;
    }

    private void orAbandon(Runnable put) {
        if (closed) {
            throw new ClosedException("step " + number + " is closed, or an earlier put of it has failed");
        }
        try {
            put.run();
        } catch (RuntimeException | Error e) {
            abandon();
            throw e;
        }
    }

    private void add(Variable variable, Box box, Order order, Object cells) {
        variable.check(box, cells);
        requireNoStrides(variable, box);
        long bytes = box.cells() * variable.type().bytes();
        boolean shares = bytes < SMALL_BYTES || blocks.size() == LARGE_PARTS_LIMIT;
        requireRoom(variable, bytes, shares);
        if (shares) {
            Object copy = variable.type().newArray(Array.getLength(cells));
            System.arraycopy(cells, 0, copy, 0, Array.getLength(cells));
            small.add(new Small(copy, smallBytes));
            parts.add(Piece.Part.of(variable, box, Objects.requireNonNull(order, "order"), 0, smallBytes));
            smallBytes += bytes;
        } else {
            Block block = manager.allocate(bytes);
            addLarge(variable, box, order, block);
            variable.type().put(cells, block, 0);
        }
    }

    private void addLarge(Variable variable, Box box, Order order, Block block) {
        blocks.add(block);
        largeBytes += block.length();
        parts.add(Piece.Part.of(variable, box, Objects.requireNonNull(order, "order"), blocks.size(), 0));
    }

    private void requireRoom(Variable variable, long bytes, boolean shares) {
        long total = largeBytes + (shares ? smallBytes : Math.max(1, smallBytes)) + bytes;
        if (total > memory) {
            throw new IllegalArgumentException("with " + variable + ", this writer's share of step " + number
                    + " takes " + total + " bytes, and can never fit in memory.send=" + Units.formatSize(memory)
                    + "; raise that setting");
        }
    }

    private static void requireNoStrides(Variable variable, Box box) {
        if (!box.equals(Box.of(box.start, box.count))) {
            throw new IllegalArgumentException("a writer's box has no strides, unlike " + box + " of " + variable);
        }
    }
}
