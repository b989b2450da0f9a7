package io.tidegate.cli.stage;

import io.tidegate.ConnectionManager;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.TidegateException;
import io.tidegate.attr.Units;
import io.tidegate.cli.base.Session;
import io.tidegate.cli.stage.Wire.Batch;
import io.tidegate.cli.stage.Wire.Entry;
import io.tidegate.cli.stage.Wire.Held;
import io.tidegate.cli.stage.Wire.Hello;
import io.tidegate.cli.stage.Wire.Kind;
import io.tidegate.cli.stage.Wire.Place;
import io.tidegate.cli.stage.Wire.Reply;
import io.tidegate.cli.stage.Wire.Step;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The receiving end of one transfer. It speaks with the sender, on a thread of its own. */
final class Intake {
    private static final Duration GREETING = Duration.ofSeconds(60);
    private static final Duration FAREWELL = Duration.ofSeconds(10);

    final Totals totals = new Totals();

    private final Session session;
    private final Destination destination;
    final Hello hello;
    private final Transfer transfer;

    Intake(Session session, Destination destination, Hello hello, String sender) {
        this.session = session;
        this.destination = destination;
        this.hello = hello;
        transfer = Transfer.of(hello, sender, destination);
    }

    /** Returns once all that was neither left out nor refused is on disk. A failure is told to the sender, and thrown. */
    void run() {
        String name = hello.transfer();
        if (!String.valueOf(name).matches("[0-9a-f]{16}") || !destination.partials.begin(name)) {
            throw new StageException("refused a transfer whose name is malformed or in use");
        }
        ConnectionManager manager = session.manager();
        try (Subscription<Batch> batches = manager.subscribe(Wire.batchStream(name), Batch.class, Wire.STREAM_SETTINGS)
                .open()) {
            Publication<Reply> replies = manager.publish(Wire.replyStream(name), Reply.class, Wire.STREAM_SETTINGS);
            Reply last = Reply.of(Step.FAILED, "internal error");
            try {
                replies.awaitSubscribers(1, GREETING);
                receive(batches, replies);
                last = Reply.of(Step.STORED, transfer.notices().refusals());
            } catch (TidegateException e) {
                last = Reply.of(Step.FAILED, String.valueOf(e.getMessage()));
                throw e;
            } finally {
                totals.failed += transfer.notices().refusals();
                conclude(replies, last);
            }
        } finally {
            destination.partials.end(name);
        }
    }

    private void conclude(Publication<Reply> replies, Reply last) {
        try (replies) {
            tellNotices(replies);
            long sequence = replies.submit(last, FAREWELL);
            replies.end();
            replies.awaitHandled(sequence, FAREWELL);
        } catch (TidegateException senderGone) {
            // What is on disk stays there, and a sender that has not heard so fails by itself.
        }
    }

    private void receive(Subscription<Batch> batches, Publication<Reply> replies) {
        if (hello.version() != Wire.VERSION) {
            throw new StageException("the sender stages with version " + hello.version() + " and the receiver with "
                    + Wire.VERSION + "; upgrade the older one");
        }
        if (hello.dryRun()) {
            var preview = new Preview(transfer, hello.into());
            exchange(welcome(preview.place(), batches, replies), preview::offer, batch -> 0, batches, replies);
            return;
        }
        try (var tree = new IncomingTree(transfer, totals)) {
            exchange(
                    welcome(tree.start(hello.into()), batches, replies),
                    tree::offer,
                    batch -> tree.take(batch.pieces(), batch.data()),
                    batches,
                    replies);
            tree.complete();
        }
    }

    private void exchange(
            @Nullable Batch first,
            Function<List<Entry>, List<Held>> offer,
            ToLongFunction<Batch> take,
            Subscription<Batch> batches,
            Publication<Reply> replies) {
        for (Batch batch = first; batch != null; batch = batches.next(Units.FOREVER)) {
            if (!batch.entries().isEmpty()) {
                boolean confirms = batch.entries().get(0).kind() == Kind.CONFIRM;
                replies.submit(new Reply(
                        Step.HELD,
                        0,
                        offer.apply(batch.entries()),
                        "",
                        null,
                        confirms ? transfer.copies().origins() : null));
            }
            long taken = take.applyAsLong(batch);
            if (taken > 0) {
                replies.submit(Reply.of(Step.TAKEN, taken));
            }
            tellNotices(replies);
        }
    }

    /** Returns the first batch, which has no block. */
    private @Nullable Batch welcome(Path top, Subscription<Batch> batches, Publication<Reply> replies) {
        Path marker = top.resolve(".tidegate-here-" + transfer.name());
        try {
            Files.createFile(marker);
            try {
                return welcome(ReceiverFolder.describe(marker, Stat.of(top)), batches, replies);
            } finally {
                Files.deleteIfExists(marker);
            }
        } catch (IOException e) {
            throw new StageException("write in", top, e);
        }
    }

    private @Nullable Batch welcome(Place place, Subscription<Batch> batches, Publication<Reply> replies) {
        replies.submit(new Reply(Step.WELCOME, Wire.blockBytes(session, "memory.receive"), List.of(), "", place, null));
        return batches.next(GREETING);
    }

    private void tellNotices(Publication<Reply> replies) {
        for (String text; (text = transfer.notices().takeUntold()) != null; ) {
            replies.submit(Reply.of(Step.NOTICE, text));
        }
    }
}
