package io.tidegate.arrays;

import io.tidegate.ConnectionManager;
import io.tidegate.Task;
import io.tidegate.TidegateException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The vote at rank 0 of a reader, which counts. Its monitor guards the round. */
final class VoteCounter implements StepVote {
    private final String name;
    private final int ranks;
    private final Map<Integer, Proposal> proposed = new HashMap<>();
    private CompletableFuture<Result> round = new CompletableFuture<>();
    private final CompletableFuture<Result> farewell = new CompletableFuture<>();
    private Result last = Result.CUT_SHORT;
    private @Nullable Task service;

    VoteCounter(String name, int ranks) {
        this.name = name;
        this.ranks = ranks;
    }

    static VoteCounter serve(ConnectionManager manager, ReaderRank rank) {
        var counter = new VoteCounter(rank.name(), rank.ranks());
        // A rank may watch, wait for a round, and leave, all at once.
        counter.service = manager.serve(
                StepVote.service(rank),
                Proposal.class,
                Result.class,
                3,
                proposal -> counter.count(proposal).get());
        return counter;
    }

    @Override
    public CompletableFuture<Result> propose(String plan, long step) {
        return count(new Proposal(0, ranks, "", plan, step));
    }

    synchronized CompletableFuture<Result> count(Proposal proposal) {
        CompletableFuture<Result> current = round;
        Proposal former = proposed.getOrDefault(proposal.rank(), proposal);
        if (proposal.ranks() != ranks || proposal.rank() < 0 || proposal.rank() >= ranks) {
            throw new TidegateException("reader " + name + " has " + ranks + " ranks, and no rank " + proposal.rank()
                    + " of " + proposal.ranks());
        } else if (proposal.step() == WATCH) {
            return farewell;
        } else if (!former.id().equals(proposal.id())) {
            throw new TidegateException("two processes are rank " + proposal.rank() + " of reader " + name);
        } else if (proposal.step() == LEFT || current.isDone()) {
            current.complete(Result.CUT_SHORT);
            return current;
        }
        proposed.put(proposal.rank(), proposal);
        Proposal other = proposed.values().stream()
                .filter(it -> !it.plan().equals(proposal.plan()))
                .findAny()
                .orElse(null);
        if (other != null) {
            current.completeExceptionally(new TidegateException("rank " + proposal.rank() + " reads " + proposal.plan()
                    + ", and rank " + other.rank() + " reads " + other.plan()));
        } else if (proposed.size() == ranks) {
            var steps = proposed.values().stream().mapToLong(Proposal::step).summaryStatistics();
            proposed.clear();
            round = new CompletableFuture<>();
            last = new Result(last.round() + 1, steps.getMin(), steps.getMax());
            current.complete(last);
        }
        return current;
    }

    @Override
    public synchronized String lack() {
        int absent = IntStream.range(0, ranks)
                .filter(rank -> !proposed.containsKey(rank))
                .findFirst()
                .orElse(0);
        return "rank " + absent + " of reader " + name + " has not asked for its next step";
    }

    @Override
    public void close() {
        synchronized (this) {
            round.complete(Result.CUT_SHORT);
            farewell.complete(last);
        }
        if (service != null) {
            service.close();
        }
    }
}
