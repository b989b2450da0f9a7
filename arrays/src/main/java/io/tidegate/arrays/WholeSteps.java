package io.tidegate.arrays;

import io.tidegate.Receipt;
import io.tidegate.TidegateException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Lines up the pieces of a stream's writers, and lets go of those whose step can no longer be whole. Each writer's steps
 * rise, so a step is out once any writer has passed it over. It belongs to the reader's thread.
 */
final class WholeSteps {
    private static final int RANKS_NAMED = 8;

    private final String stream;
    private final List<Writer> writers = new ArrayList<>();

    /** The lowest step that may yet be whole. Every piece that is first in its line is of that step. */
    private long step;

    private int present;

    /** A piece, the duty to let go of it, and how many its writer dropped just before. */
    record Held(Piece piece, Receipt receipt, long missed) {}

    /** A step's pieces by rank, and how many steps before it the reader did not get. */
    record Whole(long number, List<Held> pieces, long missed) {}

    private static final class Writer {
        final TreeMap<Long, Held> line = new TreeMap<>();
        long last = -1;
        long missed;
    }

    WholeSteps(String stream) {
        this.stream = stream;
    }

    /** Takes over a piece, unless it throws. */
    void add(Held held, boolean redelivered, String publisher) {
        Piece piece = held.piece;
        String fault = faultOf(piece, redelivered);
        if (fault != null) {
            throw new TidegateException(
                    "writer " + piece.rank() + " of stream " + stream + ", at " + publisher + ", " + fault);
        }
        while (writers.size() < piece.ranks()) {
            writers.add(new Writer());
        }
        Writer writer = writers.get(piece.rank());
        boolean repeat = piece.step() <= writer.last;
        writer.last = Math.max(writer.last, piece.step());
        if (piece.step() < step) {
            writer.missed += repeat ? 0 : held.missed + 1;
            held.receipt.done();
            return;
        }
        present += writer.line.isEmpty() ? 1 : 0;
        Held former = writer.line.put(piece.step(), held);
        if (former != null) {
            former.receipt.done(); // it came on a connection that has ended
        }
        if (writer.line.firstKey() > step) {
            skipTo(piece.step());
        }
    }

    /** Returns how many writers there are, or 0 before the first piece. */
    int ranks() {
        return writers.size();
    }

    boolean isEmpty() {
        return present == 0;
    }

    /** Returns whether every writer's piece of {@link #step()} is here. */
    boolean isWhole() {
        return present > 0 && present == writers.size();
    }

    long step() {
        return step;
    }

    /** Hands over the step that is whole. */
    Whole take() {
        List<Held> pieces = new ArrayList<>();
        long missed = 0;
        for (Writer writer : writers) {
            Held held = Objects.requireNonNull(writer.line.remove(step));
            pieces.add(held);
            missed = Math.max(missed, writer.missed + held.missed);
            writer.missed = 0;
        }
        var whole = new Whole(step, pieces, missed);
        skipTo(step + 1);
        return whole;
    }

    /** Lets go of all below a step, and of any more that this rules out. */
    void skipTo(long lowest) {
        for (long highest = lowest; highest > step; ) {
            step = highest;
            present = 0;
            for (Writer writer : writers) {
                Map<Long, Held> passed = writer.line.headMap(step);
                for (Held held : passed.values()) {
                    writer.missed += held.missed + 1;
                    held.receipt.done();
                }
                passed.clear();
                present += writer.line.isEmpty() ? 0 : 1;
                highest = writer.line.isEmpty() ? highest : Math.max(highest, writer.line.firstKey());
            }
        }
    }

    /** Lets go of every piece. */
    void clear() {
        skipTo(writers.stream().mapToLong(writer -> writer.last + 1).reduce(step, Math::max));
    }

    /** Says whom the next step is waiting for. */
    String lack() {
        if (isEmpty()) {
            return "no writer of stream " + stream + " has sent " + (writers.isEmpty() ? "a step" : "a further step");
        }
        int absent = writers.size() - present;
        String named = IntStream.range(0, writers.size())
                .filter(rank -> writers.get(rank).line.isEmpty())
                .limit(RANKS_NAMED)
                .mapToObj(String::valueOf)
                .collect(Collectors.joining(", "));
        return "step " + step + " of stream " + stream + " lacks " + (absent == 1 ? "writer " : "writers ") + named
                + (absent > RANKS_NAMED ? " and " + (absent - RANKS_NAMED) + " more" : "") + " of " + writers.size();
    }

    private @Nullable String faultOf(Piece piece, boolean redelivered) {
        if (piece.rank() < 0
                || piece.rank() >= piece.ranks()
                || piece.ranks() > Piece.RANKS_LIMIT
                || piece.step() < 0
                || piece.step() == Long.MAX_VALUE) {
            return "sent step " + piece.step() + " as one of " + piece.ranks() + " ranks, which cannot be";
        } else if (writers.isEmpty()) {
            return null;
        } else if (piece.ranks() != writers.size()) {
            return "says that there are " + piece.ranks() + " writers, and another says " + writers.size();
        }
        long last = writers.get(piece.rank()).last;
        return piece.step() > last || redelivered
                ? null
                : "sent step " + piece.step() + " after step " + last
                        + ": two writers have that rank, or the run began again, and then needs a new reader";
    }
}
