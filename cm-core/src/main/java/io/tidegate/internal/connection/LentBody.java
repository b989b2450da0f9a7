package io.tidegate.internal.connection;

import io.tidegate.internal.loop.LoopScheduler;
import io.tidegate.internal.memory.BlockPool;
import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.wire.IncomingBody;
import io.tidegate.internal.wire.OutgoingBody;
import io.tidegate.spi.Body;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The parts of a large event that a manager sends itself, as leases on the same memory. It belongs to the loop, but for what the consumer asks. */
final class LentBody implements IncomingBody, OutgoingBody {
    private final LoopScheduler loop;
    private final BlockPool pool;
    private final Body body;
    private final OutgoingBody.Owner owner;
    private final AtomicReference<@Nullable List<PooledBlock>> blocks = new AtomicReference<>();
    private volatile Outcome outcome = Outcome.PENDING;

    LentBody(LoopScheduler loop, BlockPool pool, Body body, OutgoingBody.Owner owner) {
        this.loop = loop;
        this.pool = pool;
        this.body = body;
        this.owner = owner;
    }

    void lend(long[] partLengths, Runnable onEnded) {
        blocks.set(pool.borrow(body, partLengths, reusable -> loop.execute(() -> owner.finished(reusable))));
        outcome = Outcome.ARRIVED;
        // A lossy subscriber's offers stay open until it has handled them, which keeps it to two.
        if (owner.mayBeBorrowed()) {
            loop.execute(owner::borrowed);
        }
        loop.execute(onEnded);
    }

    @Override
    public long length() {
        return body.length();
    }

    @Override
    public Outcome outcome() {
        return outcome;
    }

    @Override
    public String failure() {
        return "the subscription is closed";
    }

    @Override
    public void refuse(String reason) {
        if (outcome == Outcome.PENDING) {
            outcome = Outcome.FAILED;
            loop.execute(() -> owner.finished(true));
        }
        Optional.ofNullable(take()).ifPresent(untaken -> untaken.forEach(PooledBlock::close));
    }

    @Override
    public @Nullable List<PooledBlock> take() {
        return blocks.getAndSet(null);
    }

    @Override
    public void release() {
        loop.execute(owner::borrowed);
    }

    @Override
    public void withdraw() {
        // It has arrived, and its memory no longer counts.
    }
}
