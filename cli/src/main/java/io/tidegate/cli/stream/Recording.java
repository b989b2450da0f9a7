package io.tidegate.cli.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidegate.DynamicEvent;
import io.tidegate.EventInfo;
import io.tidegate.Health;
import io.tidegate.Publication;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.Session;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * Stores the events that {@code record} takes, in a log for each stream. An event is handled once it is synced. It belongs to
 * the main thread, but for the thread of its own that waits for that.
 */
final class Recording implements EventSink {
    /** How far the taking may be ahead of the disk. */
    private static final int UNSYNCED_EVENTS = 1 << 17;

    private final Session session;
    private final Path folder;
    private final boolean pattern;
    /** Whether its publishers keep what comes between two runs. */
    private final boolean resumes;

    private final Map<String, Publication<DynamicEvent>> logs = new LinkedHashMap<>();
    private final BlockingQueue<Unsynced> unsynced = new LinkedBlockingQueue<>(UNSYNCED_EVENTS);

    private record Unsynced(Publication<DynamicEvent> log, long sequence, Runnable then) {}

    /** It checks the folder at once, so that a mistake uses up no stream. */
    Recording(Session session, String stream, Path folder, boolean resumes) {
        this.resumes = resumes;
        this.session = session;
        this.folder = folder;
        pattern = stream.contains("*");
        if (Files.exists(folder) && !Files.isDirectory(folder)) {
            throw new InputException(folder + " is a file; name a folder for the log");
        } else if (!pattern) {
            logOf(stream);
        }
        var syncer = new Thread(this::finishReceipts, "tidegate-record");
        syncer.setDaemon(true);
        syncer.start();
    }

    @Override
    public void write(DynamicEvent event, EventInfo info) {
        try {
            store(event, info);
        } catch (TidegateException e) {
            throw failed(e);
        }
    }

    /** A publisher takes a close for a subscriber that wanted no more, so this one dies instead. */
    private TidegateException failed(TidegateException failure) {
        session.abandon();
        return failure;
    }

    private void store(DynamicEvent event, EventInfo info) {
        Publication<DynamicEvent> log = logOf(info.stream());
        log.reportGap(info.missed(), info.restarted());
        if (info.redelivered()) {
            log.reportRepeat();
        }
        long sequence = log.submit(event, info.attributes());
        await(new Unsynced(log, sequence, info.defer()::done));
    }

    @Override
    public void noteLoss() {
        logs.values().stream()
                .filter(log -> log.health().state() == Health.State.WORKING)
                .forEach(log -> log.reportGap(0, true));
    }

    @Override
    public void flush() {
        for (Publication<DynamicEvent> log : logs.values()) {
            var done = new CompletableFuture<Boolean>();
            await(new Unsynced(log, log.lastSequence(), () -> done.complete(true)));
            done.join();
        }
    }

    private Publication<DynamicEvent> logOf(String stream) {
        return logs.computeIfAbsent(stream, unused -> {
            // A stream's name may hold slashes, or be "..", and must not lead out of the folder.
            Path own = pattern ? folder.resolve(URLEncoder.encode(stream, UTF_8).replaceFirst("^\\.", "%2E")) : folder;
            Publication<DynamicEvent> log = session.manager()
                    .publish(stream, DynamicEvent.class, AttrList.empty().with("log", own));
            log.reportGap(0, log.lastSequence() > 0 && !resumes);
            return log;
        });
    }

    private void await(Unsynced event) {
        try {
            unsynced.put(event);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TidegateException("interrupted while waiting for the disk", e);
        }
    }

    /** A log that cannot be written ends the process, by the handler of uncaught exceptions, with its events unhandled. */
    private void finishReceipts() {
        try {
            while (true) {
                Unsynced next = unsynced.take();
                next.log.awaitStored(next.sequence, Units.FOREVER);
                next.then.run();
            }
        } catch (TidegateException e) {
            throw failed(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
