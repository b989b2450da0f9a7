package io.tidegate.cli.stage;

import static java.util.Objects.requireNonNull;

import io.tidegate.Connection;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.PeerLostException;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.Session;
import io.tidegate.cli.stage.Wire.Batch;
import io.tidegate.cli.stage.Wire.Entry;
import io.tidegate.cli.stage.Wire.Held;
import io.tidegate.cli.stage.Wire.Hello;
import io.tidegate.cli.stage.Wire.Kind;
import io.tidegate.cli.stage.Wire.Reply;
import io.tidegate.cli.stage.Wire.Step;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * The sending end of one transfer. It offers entries some batches ahead, and sends what the receiver lacks. The
 * command's thread owns it; a delivery thread only queues the replies.
 */
final class Sender {
    private static final int OFFER_ENTRIES = 512;
    private static final int OFFERS_AHEAD = 8;

    /** Bounds the time for which the receiver takes fingerprints before it answers, and the size of the answer. */
    private static final long OFFER_BYTES = 1L << 30;

    private static final Duration LAST_WORDS = Duration.ofSeconds(2);

    private final Session session;
    private final Totals totals;
    private final ProgressBar progress;
    private final BlockingQueue<Reply> replies = new LinkedBlockingQueue<>();
    private final CompletableFuture<String> failure = new CompletableFuture<>();
    private final Deque<List<Packer.Source>> offers = new ArrayDeque<>();
    private final Fingerprints fingerprints = new Fingerprints();
    private long nextFile;

    Sender(Session session, Totals totals, ProgressBar progress) {
        this.session = session;
        this.totals = totals;
        this.progress = progress;
    }

    /** Returns once all that could be read is on the receiver's disk. */
    void send(List<Walk.Root> roots, Contact receiver, String receiverName) throws InterruptedException {
        ConnectionManager manager = session.manager();
        String transfer = HexFormat.of().toHexDigits(UUID.randomUUID().getLeastSignificantBits());
        Publication<Hello> hello = manager.publish(Wire.HELLO_STREAM, Hello.class, Wire.STREAM_SETTINGS);
        Connection connection =
                Messages.ifSlow("waiting for 'stage receive' at " + receiverName, () -> hello.connect(receiver));
        hello.submit(new Hello(Wire.VERSION, transfer));
        hello.end();
        listen(receiver, transfer, connection.peer().name());
        int blockBytes =
                (int) Math.max(1, Math.min(await(Step.WELCOME).bytes(), Wire.blockBytes(session, "memory.send")));
        Publication<Batch> batches = manager.publish(Wire.batchStream(transfer), Batch.class, Wire.STREAM_SETTINGS);
        batches.connect(receiver);
        progress.start(manager, connection, roots);

        Consumer<Batch> out = batch -> submit(batches, batch);
        var packer = new Packer(manager, out, blockBytes, totals);
        try (var walk = new Walk(roots, this::skip, packer::reportUnreadable)) {
            for (boolean more = true; more || !offers.isEmpty(); ) {
                if (more && offers.size() < OFFERS_AHEAD) {
                    more = offer(walk, out);
                } else {
                    settle(offers.remove(), await(Step.HELD).held(), packer);
                }
            }
        }
        batches.end();
        await(Step.STORED);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The action cannot fail.
    private void listen(Contact receiver, String transfer, String peer) {
        Subscription<Reply> subscription = session.manager()
                .subscribe(Wire.replyStream(transfer), Reply.class, Wire.STREAM_SETTINGS)
                .from(receiver)
                .onEvent(reply -> {
                    switch (reply.step()) {
                        case TAKEN -> progress.transferred(reply.bytes());
                        case FAILED -> fail("receiver " + peer + ": " + reply.reason());
                        default -> replies.add(reply);
                    }
                });
        subscription
                .whenEnded()
                .whenComplete((ended, lost) -> fail("lost receiver " + peer
                        + " before everything was on its disk; run the same command again to resume"));
    }

    private void fail(String reason) {
        failure.complete(reason);
        replies.add(Reply.of(Step.FAILED, 0));
    }

    private Reply await(Step step) throws InterruptedException {
        Reply reply = replies.take();
        if (reply.step() != step) {
            throw new StageException(failure.getNow("the receiver answered " + reply.step() + " in place of " + step));
        }
        return reply;
    }

    private void submit(Publication<Batch> batches, Batch batch) {
        if (failure.isDone()) {
            throw new StageException(failure.join());
        }
        try {
            batches.submit(batch);
        } catch (PeerLostException e) {
            // The other stream has the cause.
            failure.completeOnTimeout(String.valueOf(e.getMessage()), LAST_WORDS.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
            throw new StageException(failure.join());
        }
    }

    /** Offers one batch of entries, and returns whether the walk may have more. */
    private boolean offer(Walk walk, Consumer<Batch> out) {
        var entries = new ArrayList<Entry>();
        var files = new ArrayList<Packer.Source>();
        boolean more = true;
        for (long bytes = 0; entries.size() < OFFER_ENTRIES && bytes < OFFER_BYTES; ) {
            Walk.Found found = walk.next();
            if (found == null) {
                more = false;
                break;
            }
            entries.add(found.entry());
            bytes += found.entry().size();
            if (found.entry().kind() == Kind.FILE) {
                files.add(new Packer.Source(nextFile++, found.path(), requireNonNull(found.stat())));
            } else if (found.entry().kind() == Kind.ENTER) {
                totals.folders++;
            }
        }
        if (!entries.isEmpty()) {
            out.accept(new Batch(entries, List.of(), null));
            offers.add(files);
        }
        return more;
    }

    private void settle(List<Packer.Source> files, List<Held> held, Packer packer) {
        var byNumber = new HashMap<Long, Held>();
        held.forEach(one -> byNumber.put(one.file(), one));
        for (Packer.Source source : files) {
            Held there = byNumber.get(source.number);
            if (there == null) {
                packer.send(source, 0);
            } else {
                sendMissing(source, there, packer);
            }
        }
        packer.flush();
    }

    private void sendMissing(Packer.Source source, Held there, Packer packer) {
        long size = source.stat.size();
        boolean identical;
        long agreed;
        try (FileChannel file = source.open()) {
            long[] whole = there.whole();
            identical = whole != null && fingerprints.agreeing(file, whole, size) == size;
            agreed = identical
                    ? size
                    : fingerprints.agreeing(file, there.partial(), Math.min(size, there.partialBytes()));
            source.checkUnchanged();
        } catch (IOException e) {
            packer.drop(source, e);
            return;
        }
        progress.spared(agreed);
        if (identical) {
            packer.keep(source);
        } else {
            totals.resumedBytes += agreed;
            packer.send(source, agreed);
        }
    }

    private void skip(Path path, Stat stat) {
        totals.skipped++;
        Messages.say("skipped " + Names.show(path) + ": "
                + (stat.isLink() ? "a symbolic link, which is not followed" : "neither a file nor a folder"));
    }
}
