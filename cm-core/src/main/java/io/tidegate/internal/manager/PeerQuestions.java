package io.tidegate.internal.manager;

import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.internal.channel.ChannelHost;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.loop.Signal;
import io.tidegate.internal.loop.Timer;
import io.tidegate.internal.settings.Keys;
import io.tidegate.internal.task.FailureLog;
import io.tidegate.internal.wire.PeerLink;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Puts the program's questions to peers, and waits for their answers. Thread-safe. */
record PeerQuestions(Loop loop, ChannelHost host) {
    /**
     * Dials a peer, puts a question to its connection in the loop, and waits for the answer. That needs a deadline of its
     * own, since a peer that does not know the question skips it.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // the outcome is read from the first future
    <R> R ask(Contact peer, AttrList settings, String call, BiConsumer<PeerLink, CompletableFuture<R>> question) {
        loop.checkMayWait(call);
        Duration patience = Keys.connectTimeout(settings);
        var answer = new CompletableFuture<R>();
        var done = new Signal();
        answer.whenComplete((result, failure) -> done.raise());
        Consumer<PeerLink> put = connection -> {
            Timer timeout = loop.timer(
                    () -> answer.completeExceptionally(new DeadlineException(connection.who() + " did not send its "
                            + call + " within " + Units.formatDuration(patience) + " (connect-timeout)")));
            timeout.set(Deadline.nanos(patience));
            answer.whenComplete((result, failure) -> timeout.cancel());
            question.accept(connection, answer);
        };
        loop.call(() -> host.dial(peer, settings, Deadline.after(patience), false, put, answer::completeExceptionally));
        for (long seen = done.epoch(); !answer.isDone(); seen = done.epoch()) {
            loop.sleep(done, seen, Long.MAX_VALUE);
        }
        try {
            return answer.join();
        } catch (CompletionException e) {
            throw FailureLog.rethrown((TidegateException) Objects.requireNonNull(e.getCause()), 0);
        }
    }
}
