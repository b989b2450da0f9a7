package io.tidegate.arrays;

import io.tidegate.ConnectionManager;
import io.tidegate.Requester;
import io.tidegate.attr.Units;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The vote at any rank of a reader but 0, which it asks. It belongs to the reader's thread. */
final class RemoteVote implements StepVote {
    private static final Duration PARTING = Duration.ofSeconds(1);

    private final ReaderRank rank;
    private final String id = UUID.randomUUID().toString();
    private final Requester<Proposal, Result> first;
    private @Nullable CompletableFuture<Result> last;

    /** A request to a service that has closed would wait for it to start again, so this one is open all along. */
    private @Nullable CompletableFuture<Result> farewell;

    private volatile long round = 1;

    /** Tells the open round of the farewell. It is set before that is looked at, so one of the two sees the other. */
    private volatile Runnable onFarewell = () -> {};

    RemoteVote(ConnectionManager manager, ReaderRank rank) {
        this.rank = rank;
        first = manager.requester(rank.first(), StepVote.service(rank), Proposal.class, Result.class);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // the farewell's failure is passed on to the open round
    public CompletableFuture<Result> propose(String plan, long step) {
        if (farewell == null) {
            farewell = ask("", WATCH, Units.FOREVER);
            farewell.whenComplete((result, failure) -> onFarewell.run());
        }
        CompletableFuture<Result> parting = farewell;
        long awaited = round;
        CompletableFuture<Result> answer = ask(plan, step, Units.FOREVER);
        onFarewell = () -> {
            Result result = parting.isCompletedExceptionally() ? Result.CUT_SHORT : parting.join();
            answer.complete(result.round() == awaited ? result : Result.CUT_SHORT);
        };
        if (parting.isDone()) {
            onFarewell.run();
        }
        last = answer.thenApply(result -> {
            round = result.round() + 1;
            return result;
        });
        return last;
    }

    @Override
    public String lack() {
        return "not all ranks of reader " + rank.name() + " have asked rank 0, at " + rank.first()
                + ", for their next step";
    }

    @Override
    public void close() {
        try (first) {
            Result result = last == null || last.isCompletedExceptionally() ? null : last.getNow(null);
            if (result == null || (result.most() != END && result.least() != LEFT)) {
                ask("", LEFT, PARTING)
                        .handle((answer, failure) -> true)
                        .join(); // a rank 0 that is gone need not hear it
            }
        }
    }

    private CompletableFuture<Result> ask(String plan, long step, Duration timeout) {
        return first.request(new Proposal(rank.rank(), rank.ranks(), id, plan, step), timeout);
    }
}
