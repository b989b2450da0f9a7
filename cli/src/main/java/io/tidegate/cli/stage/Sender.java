package io.tidegate.cli.stage;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tidegate.Connection;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.PeerLostException;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.Session;
import io.tidegate.cli.stage.Wire.Attribute;
import io.tidegate.cli.stage.Wire.Batch;
import io.tidegate.cli.stage.Wire.Entry;
import io.tidegate.cli.stage.Wire.Hello;
import io.tidegate.cli.stage.Wire.Kind;
import io.tidegate.cli.stage.Wire.Reply;
import io.tidegate.cli.stage.Wire.Step;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The sending end of one transfer. It offers entries some batches ahead, and sends what the receiver lacks. The
 * command's thread owns it; a delivery thread only queues the replies.
 */
final class Sender {
    private static final int OFFER_ENTRIES = 512;
    private static final int OFFERS_AHEAD = 8;

    /** Bounds the time for which the receiver takes fingerprints before it answers, and the size of the answer. */
    private static final long OFFER_BYTES = 1L << 30;

    /** Bounds the links' targets and the extended attributes in one batch. */
    private static final int OFFER_METADATA_BYTES = 256 << 10;

    /** What to send, and where. The name in the greeting is made anew for each transfer. */
    record Request(
            Sources sources,
            Contact receiver,
            String receiverName,
            Function<String, Hello> greeting,
            Consumer<List<String>> listing,
            HiddenWriters hidden) {
        Request only(Set<Path> paths) {
            return new Request(sources.only(paths), receiver, receiverName, greeting, listing, hidden);
        }
    }

    /** The receiver's folder, and the origins of the entries that it has confirmed, in order, if it was asked to. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Outcome(ReceiverFolder folder, long[] stored) {
        boolean hasStored(Walk.Found found) {
            return Arrays.binarySearch(stored, found.entry().origin()) >= 0;
        }
    }

    private static final Duration LAST_WORDS = Duration.ofSeconds(2);

    private final Session session;
    private final Totals totals;
    private final ProgressBar progress;
    private final BlockingQueue<Reply> replies = new LinkedBlockingQueue<>();
    private final CompletableFuture<String> failure = new CompletableFuture<>();
    private final Deque<List<SourceFile>> offers = new ArrayDeque<>();

    private final Snapshot snapshot = new Snapshot();
    private final Notices notices = new Notices("", false);
    private final Omissions omissions;
    private long nextFile;
    private boolean dryRun;

    Sender(Session session, Totals totals, ProgressBar progress) {
        this.session = session;
        this.totals = totals;
        this.progress = progress;
        omissions = new Omissions(totals);
    }

    /** Returns once all that could be read is on the receiver's disk. The rest has been named, and counted as failed. */
    Outcome send(Request request) throws InterruptedException {
        ConnectionManager manager = session.manager();
        Hello hello = request.greeting.apply(
                HexFormat.of().toHexDigits(UUID.randomUUID().getLeastSignificantBits()));
        dryRun = hello.dryRun();
        Publication<Hello> greeting = manager.publish(Wire.HELLO_STREAM, Hello.class, Wire.STREAM_SETTINGS);
        Connection connection = Messages.ifSlow(
                "waiting for 'stage receive' at " + request.receiverName, () -> greeting.connect(request.receiver));
        greeting.submit(hello);
        greeting.end();
        Subscription<Reply> answers =
                listen(request.receiver, hello.transfer(), connection.peer().name());
        Reply welcome = await(Step.WELCOME);
        greeting.close();
        var receiverFolder = new ReceiverFolder(requireNonNull(welcome.place()));
        Supplier<Walk> walks = () -> new Walk(request.sources, receiverFolder);
        int blockBytes = (int) Math.max(1, Math.min(welcome.bytes(), Wire.blockBytes(session, "memory.send")));
        Publication<Batch> batches =
                manager.publish(Wire.batchStream(hello.transfer()), Batch.class, Wire.STREAM_SETTINGS);
        batches.connect(request.receiver);
        progress.start(manager, connection, walks);
        Consumer<Batch> out = batch -> submit(batches, batch);
        Shipper shipper = dryRun
                ? new DryRun(totals, omissions, request.listing)
                : new Packer(manager, out, blockBytes, totals, omissions);
        // At once, so that the marker is gone before a walk can see it, and the greeting waits for no window.
        awaitSynced(out);
        sendAll(walks, out, new Differences(shipper, totals, progress));
        if (!dryRun && !hello.watches()) {
            awaitSynced(out);
            reportChanges(walks, out);
        }
        boolean confirms = hello.removesSource() || hello.watches();
        long[] stored = confirms
                ? requireNonNull(
                        tell(List.of(Entry.mark(Kind.CONFIRM, 0, 0)), out).stored())
                : new long[0];
        Arrays.sort(stored);
        var outcome = new Outcome(receiverFolder, stored);
        if (hello.removesSource()) {
            tellOfStaying(new SourceRemoval(totals, omissions, request.hidden).remove(walks, outcome, snapshot), out);
        }
        batches.end();
        totals.failed += await(Step.STORED).bytes();
        batches.close();
        answers.close();
        return outcome;
    }

    private void tellOfStaying(Set<Long> origins, Consumer<Batch> out) throws InterruptedException {
        List<Entry> staying = origins.stream()
                .map(origin -> Entry.mark(Kind.STAYS, 0, origin))
                .toList();
        for (int from = 0; from < staying.size(); from += OFFER_ENTRIES) {
            tell(staying.subList(from, Math.min(staying.size(), from + OFFER_ENTRIES)), out);
        }
    }

    private void sendAll(Supplier<Walk> walks, Consumer<Batch> out, Differences differences)
            throws InterruptedException {
        try (Walk walk = walks.get()) {
            for (boolean more = true; more || !offers.isEmpty(); ) {
                if (more && offers.size() < OFFERS_AHEAD) {
                    more = offer(walk, out);
                } else {
                    differences.settle(offers.remove(), await(Step.HELD).held());
                }
            }
            totals.excluded = walk.excluded();
        }
    }

    private void awaitSynced(Consumer<Batch> out) throws InterruptedException {
        tell(List.of(Entry.mark(Kind.SYNC, 0, 0)), out);
    }

    /** Hours may have passed since the first walk, and the user may remove the source next. */
    private void reportChanges(Supplier<Walk> walks, Consumer<Batch> out) throws InterruptedException {
        long before = totals.failed;
        try (Walk walk = walks.get()) {
            snapshot.compare(walk, omissions);
        }
        if (totals.failed > before) {
            tell(List.of(Entry.mark(Kind.OMITTED, totals.failed - before, 0)), out);
        }
    }

    private Reply tell(List<Entry> marks, Consumer<Batch> out) throws InterruptedException {
        out.accept(new Batch(marks, List.of(), null));
        return await(Step.HELD);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The action cannot fail.
    private Subscription<Reply> listen(Contact receiver, String transfer, String peer) {
        Subscription<Reply> subscription = session.manager()
                .subscribe(Wire.replyStream(transfer), Reply.class, Wire.STREAM_SETTINGS)
                .from(receiver)
                .onEvent(reply -> {
                    switch (reply.step()) {
                        case TAKEN -> progress.transferred(reply.bytes());
                        case NOTICE -> Messages.say("receiver " + peer + ": " + reply.reason());
                        case FAILED -> fail("receiver " + peer + ": " + reply.reason());
                        default -> replies.add(reply);
                    }
                });
        subscription
                .whenEnded()
                .whenComplete((ended, lost) -> fail("lost receiver " + peer + " before everything was on its disk"
                        + causeOf(lost) + "; run the same command again to resume"));
        return subscription;
    }

    /** The library's message begins with the stream's name, which means nothing to the user. */
    private static String causeOf(@Nullable Throwable lost) {
        return lost == null
                ? ""
                : " (" + String.valueOf(lost.getMessage()).replaceFirst("^.*stage:replies:\\p{XDigit}+[^:]*: ", "")
                        + ")";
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
        var files = new ArrayList<SourceFile>();
        boolean more = true;
        long bytes = 0;
        long metadataBytes = 0;
        while (entries.size() < OFFER_ENTRIES && bytes < OFFER_BYTES && metadataBytes < OFFER_METADATA_BYTES) {
            Walk.Found found = walk.next();
            if (found == null) {
                more = false;
                break;
            }
            snapshot.add(found);
            Entry entry = withAttributes(found);
            entries.add(entry);
            metadataBytes += entry.target().length;
            for (Attribute attribute : requireNonNullElse(entry.attributes(), List.<Attribute>of())) {
                metadataBytes += attribute.name().length() + attribute.value().length;
            }
            switch (entry.kind()) {
                case FILE -> {
                    bytes += entry.size();
                    files.add(new SourceFile(nextFile++, found.path(), requireNonNull(found.stat())));
                }
                case ENTER -> totals.folders++;
                case LINK -> {
                    totals.links++;
                    if (dryRun) {
                        files.add(new SourceFile(nextFile++, found.path(), requireNonNull(found.stat())));
                    }
                }
                case OMITTED -> {
                    totals.skipped += found.stat() == null ? 0 : 1;
                    omissions.cannotSend(found.path(), found.problem());
                }
                default -> {}
            }
        }
        if (!entries.isEmpty()) {
            out.accept(new Batch(entries, List.of(), null));
            offers.add(files);
        }
        return more;
    }

    /** Also says what a file or folder has that does not travel. */
    private Entry withAttributes(Walk.Found found) {
        Entry entry = found.entry();
        if (entry.kind() != Kind.FILE && entry.kind() != Kind.ENTER) {
            return entry;
        }
        Stat stat = requireNonNull(found.stat());
        if (stat.isFile() && stat.links() > 1) {
            notices.cannot("keep the hard links of", found.path(), "each name arrives as a file of its own");
        }
        if ((stat.mode() & (stat.isFile() ? 06000 : 04000)) != 0) {
            notices.cannot("keep the set-id bits of", found.path(), "owners do not travel");
        }
        try {
            return entry.with(ExtendedAttributes.of(found.path()));
        } catch (AccessDeniedException e) {
            // A file that cannot be opened is named when its data is read.
            return entry.with(null);
        } catch (IOException e) {
            notices.cannot("read the extended attributes of", found.path(), Messages.reason(e));
            return entry.with(null);
        }
    }
}
