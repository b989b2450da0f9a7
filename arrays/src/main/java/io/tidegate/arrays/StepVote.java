package io.tidegate.arrays;

import java.util.concurrent.CompletableFuture;

/** How the ranks of one reader agree on a step: in each round all propose one, and learn the least and the most. */
interface StepVote extends AutoCloseable {
    /** The proposal of a rank whose stream has ended. */
    long END = Long.MAX_VALUE;

    /** That of a rank that cannot go on. It decides this round at once, and every later one. */
    long LEFT = -1;

    /** No proposal, but a request that rank 0 answers when it closes, with the last round's result. */
    long WATCH = -2;

    /** One rank's lowest whole step. The id tells a rank that asks again from a second process with its number, and the plan is what all must mean to do. */
    record Proposal(int rank, int ranks, String id, String plan, long step) {}

    /** Rounds count from 1. */
    record Result(long round, long least, long most) {
        static final Result CUT_SHORT = new Result(0, LEFT, LEFT);
    }

    static String service(ReaderRank rank) {
        return "arrays/" + rank.name();
    }

    CompletableFuture<Result> propose(String plan, long step);

    /** Says whom an open round is waiting for. */
    String lack();

    /** Leaves, so that no other rank waits for this one. */
    @Override
    void close();
}
