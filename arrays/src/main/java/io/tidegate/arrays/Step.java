package io.tidegate.arrays;

import io.tidegate.Block;
import io.tidegate.ClosedException;
import io.tidegate.DeadlineException;
import io.tidegate.FormatException;
import io.tidegate.PeerLostException;
import io.tidegate.Pull;
import io.tidegate.WithdrawnException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One whole step, as a reader has it: it tells its variables at once, and pulls cells when it is asked for them.
 *
 * <p><b>Threads.</b> It belongs to its reader's thread.
 *
 * <p><b>Ownership.</b> The writers keep the step until it is closed, which the reader's {@code next} and {@code close} do too.
 */
public final class Step implements AutoCloseable {
    private static final Box SCALAR = Box.whole();

    private final String stream;
    private final WholeSteps.Whole whole;
    private final Duration timeout;
    private final long pipelineBytes;
    private final Map<String, Variable> variables = new LinkedHashMap<>();
    private final Map<String, List<WrittenBox>> boxes = new HashMap<>();
    private boolean closed;

    private Step(String stream, WholeSteps.Whole whole, Duration timeout, long pipelineBytes) {
        this.stream = stream;
        this.whole = whole;
        this.timeout = timeout;
        this.pipelineBytes = pipelineBytes;
    }

    /** Takes over the pieces, unless it throws. */
    static Step of(String stream, WholeSteps.Whole whole, Duration timeout, long pipelineBytes) {
        var step = new Step(stream, whole, timeout, pipelineBytes);
        try {
            whole.pieces().forEach(held -> held.piece().parts().forEach(part -> step.add(held.piece(), part)));
            return step;
        } catch (RuntimeException e) {
            throw new FormatException(step + " cannot be read: " + e.getMessage(), e);
        }
    }

    private void add(Piece piece, Piece.Part part) {
        Variable own = part.variable();
        Variable known = variables.getOrDefault(own.name(), own);
        Variable merged = known.merge(own);
        if (merged == null) {
            throw new IllegalArgumentException("writer " + piece.rank() + " puts " + own + ", and writer "
                    + boxesOf(known).get(0).rank() + " puts " + known);
        }
        variables.put(own.name(), merged);
        boxes.computeIfAbsent(own.name(), unused -> new ArrayList<>()).add(WrittenBox.of(piece, part, own));
    }

    /** {@return the number that the writers gave it} */
    public long number() {
        return whole.number();
    }

    /** {@return how many steps just before this one were dropped, abandoned, or sent before the reader had found every writer} */
    public long missed() {
        return whole.missed();
    }

    /** {@return its variables, in the order in which they were first put} */
    public List<Variable> variables() {
        return List.copyOf(variables.values());
    }

    /**
     * {@return the variable of this name}
     *
     * @throws IllegalArgumentException if no writer has put it in this step
     */
    public Variable variable(String name) {
        Variable variable = variables.get(name);
        if (variable == null) {
            throw new IllegalArgumentException(this + " has no variable " + name + ", but "
                    + variables.keySet().stream().limit(20).toList());
        }
        return variable;
    }

    /** Fills an array with a selection of a variable, in C order. */
    public void get(String name, Box selection, Object target) {
        get(name, selection, Order.C, target);
    }

    /**
     * Fills an array with a selection of a variable. Only those cells cross the wire. If it throws, the array may hold some of them.
     *
     * @param target a flat array of the variable's type, with exactly as many cells as the selection
     * @throws IllegalArgumentException if there is no such variable, the selection lies outside its shape, or the array does not fit
     * @throws FormatException if no writer has put some of those cells, or two have
     * @throws WithdrawnException if a writer has taken the step back, as from a lossy reader when it needs the memory
     * @throws PeerLostException if a writer has been lost
     * @throws DeadlineException if the cells do not come within the timeout that {@code next} was given
     */
    public void get(String name, Box selection, Order order, Object target) {
        if (closed) {
            throw new ClosedException(this + " is closed");
        }
        Variable variable = variable(name);
        variable.check(selection, target);
        List<WrittenBox> sources = boxesOf(variable).stream()
                .filter(source -> selection.within(source.box()).cells() > 0)
                .toList();
        if (selection.equals(SCALAR)) {
            readScalar(variable, sources, target);
        } else {
            checkCover(variable, selection, sources);
            new BoxReading(variable.type(), selection, order, target, new Patience(timeout), pipelineBytes)
                    .read(sources);
        }
    }

    /** {@return a scalar of type {@code long}} */
    public long getLong(String name) {
        long[] value = new long[1];
        get(name, SCALAR, value);
        return value[0];
    }

    /** {@return a scalar of type {@code double}} */
    public double getDouble(String name) {
        double[] value = new double[1];
        get(name, SCALAR, value);
        return value[0];
    }

    /** Lets the writers have the step's memory back. Closing twice is harmless. */
    @Override
    public void close() {
        closed = true;
        whole.pieces().forEach(held -> held.receipt().done());
    }

    /** Tells the writers that the step could not be used. */
    void fail(Throwable cause) {
        whole.pieces().forEach(held -> held.receipt().fail(cause));
    }

    @Override
    public String toString() {
        return "step " + number() + " of stream " + stream;
    }

    private List<WrittenBox> boxesOf(Variable variable) {
        return boxes.getOrDefault(variable.name(), List.of());
    }

    private void readScalar(Variable variable, List<WrittenBox> sources, Object target) {
        var patience = new Patience(timeout);
        List<Pull> pulls = sources.stream()
                .map(source -> source.pull(SCALAR, variable.type()))
                .toList();
        try {
            Block first = pulls.get(0).await(patience.left());
            for (int i = 1; i < pulls.size(); i++) {
                if (!pulls.get(i).await(patience.left()).buffers()[0].equals(first.buffers()[0])) {
                    throw new FormatException(
                            "in " + this + ", writers " + sources.get(0).rank() + " and "
                                    + sources.get(i).rank() + " put different values of the scalar " + variable.name());
                }
            }
            variable.type().get(first, 0, target, 0, 1);
        } finally {
            pulls.forEach(Pull::close);
        }
    }

    /** Throws unless each cell of a selection has one source. */
    private void checkCover(Variable variable, Box selection, List<WrittenBox> sources) {
        Optional<String> overlap = Overlaps.find(sources);
        if (overlap.isPresent()) {
            throw new FormatException("in " + this + ", boxes of " + variable + " overlap: " + overlap.get());
        }
        long covered = sources.stream()
                .mapToLong(source -> selection.within(source.box()).cells())
                .sum();
        if (covered != selection.cells()) {
            throw new FormatException("in " + this + ", no writer has put " + (selection.cells() - covered) + " of the "
                    + selection.cells() + " cells in " + selection + " of " + variable);
        }
    }
}
