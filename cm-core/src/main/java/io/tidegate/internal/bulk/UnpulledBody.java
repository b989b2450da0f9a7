package io.tidegate.internal.bulk;

import io.tidegate.PeerLostException;
import io.tidegate.Ranges;
import io.tidegate.TidegateException;
import io.tidegate.WithdrawnException;
import io.tidegate.internal.loop.LoopScheduler;
import io.tidegate.internal.memory.Origin;
import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.wire.IncomingBody;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A body that stays at its sender, while the program pulls what it wants. Its RESPONSE goes once its blocks are closed or
 * it is withdrawn, and no selection of it is open. It belongs to the loop; its monitor guards the blocks and the value, for the consumer.
 */
final class UnpulledBody implements IncomingBody {
    final IncomingPull offer;
    final Demand demand;

    /** How many of its selections the sender has been asked for, and are not over. */
    int asked;

    private final AskedSelections selections;
    private final LoopScheduler loop;
    private @Nullable List<PooledBlock> untaken = new ArrayList<>();
    private @Nullable Selection value;
    private int openParts;
    private boolean withdrawn;
    private boolean ended;
    private volatile String failure = "";
    private volatile Outcome outcome = Outcome.PENDING;

    UnpulledBody(IncomingPull offer, Demand demand, AskedSelections selections) {
        this.offer = offer;
        this.demand = demand;
        this.selections = selections;
        loop = offer.connection.shared.loop();
    }

    /** Makes its blocks. No callback runs within this. */
    synchronized void start() {
        List<PooledBlock> parts = new ArrayList<>();
        long start = 0;
        for (long length : demand.partLengths()) {
            long base = start;
            Origin origin = (ranges, lease) -> select(base, ranges, lease, unused -> {});
            parts.add(offer.connection.shared.memory().standIn(length, origin, () -> loop.execute(this::partClosed)));
            start += length;
        }
        untaken = parts;
        openParts = parts.size();
        outcome = demand.spilled() && parts.get(0).length() > 0 ? Outcome.PENDING : Outcome.ARRIVED;
        loop.execute(demand.onReady());
    }

    /** No value is pulled ahead, as it would take the memory that the handler of an earlier event is waiting for. */
    @Override
    public synchronized void reached() {
        if (outcome == Outcome.PENDING && value == null && untaken != null) {
            PooledBlock first = untaken.get(0);
            value = select(0, Ranges.of(0, first.length()), first.retain(), this::valueEnded);
        }
    }

    @Override
    public long length() {
        return offer.length();
    }

    @Override
    public Outcome outcome() {
        return outcome;
    }

    @Override
    public String failure() {
        return failure;
    }

    @Override
    public void refuse(String reason) {
        failure = reason;
        // The consumer may have seen that it arrived, and must then find no blocks rather than a failure.
        giveUp(outcome == Outcome.PENDING ? Outcome.FAILED : outcome);
    }

    @Override
    public synchronized @Nullable List<PooledBlock> take() {
        List<PooledBlock> blocks = outcome == Outcome.ARRIVED ? untaken : null;
        untaken = blocks == null ? untaken : null;
        return blocks;
    }

    @Override
    public void release() {
        // It holds no memory here.
    }

    boolean isWithdrawn() {
        return withdrawn;
    }

    /** Names its event, for messages. From any thread. */
    String describe() {
        return "event " + demand.sequence() + " of stream " + demand.stream() + " from publisher "
                + offer.connection.host.who();
    }

    /** Takes the sender's CANCEL. */
    void withdraw() {
        withdrawn = true;
        demand.onWithdrawn().run();
        giveUp(Outcome.WITHDRAWN);
        endIfIdle();
    }

    /** Its selections have ended already. */
    void linkClosed() {
        giveUp(Outcome.LOST);
        end();
    }

    void endIfIdle() {
        if (asked == 0 && (openParts == 0 || withdrawn)) {
            end();
        }
    }

    private Selection select(long base, Ranges ranges, PooledBlock lease, Consumer<Selection> onEnded) {
        var selection =
                new Selection(this, new Ranges(base + ranges.offset(), ranges.run(), ranges.repeats()), lease, onEnded);
        selections.add(selection);
        return selection;
    }

    private void valueEnded(Selection pulled) {
        TidegateException why = pulled.failure();
        if (why == null) {
            arrive(pulled.take());
        } else if (!(why instanceof PeerLostException)) {
            failure = String.valueOf(why.getMessage());
            giveUp(why instanceof WithdrawnException ? Outcome.WITHDRAWN : Outcome.FAILED);
        }
    }

    private void arrive(@Nullable PooledBlock first) {
        synchronized (this) {
            value = null;
            if (untaken == null || first == null) {
                return;
            }
            untaken.set(0, first).close();
            outcome = Outcome.ARRIVED;
        }
        demand.onReady().run();
    }

    /** Closes the blocks, unless the consumer has them. */
    private synchronized void giveUp(Outcome result) {
        if (untaken != null) {
            outcome = result;
            untaken.forEach(PooledBlock::close);
            untaken = null;
            Optional.ofNullable(value).ifPresent(Selection::close);
            loop.execute(demand.onReady());
        }
    }

    private void partClosed() {
        openParts--;
        endIfIdle();
    }

    private void end() {
        if (!ended) {
            ended = true;
            selections.forget(this);
            offer.connection.respond(offer, true);
            demand.onEnded().accept(this);
        }
    }
}
