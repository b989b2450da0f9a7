package io.tidegate.cli.stream;

import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.LogReader;
import io.tidegate.Publication;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.cli.base.Exit;
import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.Output;
import io.tidegate.cli.base.Session;
import io.tidegate.cli.text.EventWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tidegate replay}. It belongs to the main thread. */
@Command(
        name = "replay",
        customSynopsis = "tidegate replay DIR [--listen ADDR | --to CONTACT] [--speed X] [OPTION]...",
        description = {
            "Publish the events of a log again, or print them as JSON Lines.",
            "Exits 0 once they are all handled or printed, and 1 if the log is damaged or prints with a gap."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  tidegate replay run1 --start 2026-03-01T12:00:00Z --envelope | head",
            "  tidegate replay run1 --contact-file run/readings.contact --speed 10"
        })
public final class ReplayCommand implements Callable<Integer> {
    @Parameters(paramLabel = "DIR", description = "A log, or a folder of logs, whose events are then merged by time.")
    Path folder = Path.of("");

    @Option(
            names = "--speed",
            paramLabel = "X",
            description = "Keep the recorded pauses, X times as fast. Default: no pauses.")
    @Nullable
    Double speed;

    @Option(
            names = "--start",
            paramLabel = "WHERE",
            description = "Begin at a sequence, or an instant such as 2026-03-01T12:00:00Z.")
    @Nullable
    String start;

    @Option(names = "--csv", description = "Print CSV, with the first event's fields as the columns.")
    boolean csv;

    @Option(names = "--envelope", description = "Print each event's stream, time, sequence and attributes with it.")
    boolean envelope;

    @Mixin
    TargetOptions target = new TargetOptions();

    private @Nullable Instant firstTime;
    private long firstAt;
    private int status = Exit.DONE;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (speed != null && !(speed > 0)) {
            throw new InputException("--speed must be above 0, not " + speed);
        } else if (target.isGiven() && (csv || envelope)) {
            throw new InputException((csv ? "--csv" : "--envelope") + " is for printing; give it to the subscriber");
        }
        AttrList settings = target.isGiven() ? target.check() : target.manager.settings();
        try (Session session = Session.open(start == null ? settings : settings.with("start", start));
                var logs = new MergedLogs(session.manager(), folder)) {
            if (session.setting("log").isPresent()) {
                throw new InputException("replay keeps no log; copy the folder, or record the replay");
            } else if (target.isGiven()) {
                publish(session, logs);
            } else {
                print(logs, Output.standard());
            }
        }
        return status;
    }

    private void print(MergedLogs logs, Output out) throws IOException, InterruptedException {
        EventWriter writer = EventWriter.on(out, csv);
        var envelopes = new Envelopes("time", Format.Kind.INSTANT);
        long repeats = 0;
        try {
            for (LogReader<DynamicEvent> log = logs.advance(); log != null; log = logs.advance()) {
                DynamicEvent event = Objects.requireNonNull(log.next());
                keepPace(log.time(), out::flush);
                sayGap(log, "before event " + log.sequence());
                repeats += log.redelivered() ? 1 : 0;
                writer.write(
                        envelope
                                ? envelopes.wrap(log.stream(), log.time(), log.sequence(), log.attributes(), event)
                                : event);
            }
        } finally {
            out.flush();
        }
        for (LogReader<DynamicEvent> log : logs.logs()) {
            log.next();
            sayGap(log, "at its end");
        }
        if (repeats > 0) {
            Messages.say(
                    Messages.count(repeats, "event") + " may repeat an earlier one, as when a recorder was killed");
        }
    }

    private void publish(Session session, MergedLogs logs) throws InterruptedException {
        Map<String, Publication<DynamicEvent>> publications = new LinkedHashMap<>();
        logs.logs()
                .forEach(log -> publications.computeIfAbsent(
                        log.stream(), stream -> session.manager().publish(stream, DynamicEvent.class)));
        target.meet(session, publications.values());
        for (LogReader<DynamicEvent> log = logs.advance(); log != null; log = logs.advance()) {
            DynamicEvent event = Objects.requireNonNull(log.next());
            keepPace(log.time(), () -> {});
            Publication<DynamicEvent> publication = Objects.requireNonNull(publications.get(log.stream()));
            publication.reportGap(log.missed(), log.restarted());
            if (log.redelivered()) {
                publication.reportRepeat();
            }
            publication.submit(event, log.attributes());
        }
        for (LogReader<DynamicEvent> log : logs.logs()) {
            log.next();
            Objects.requireNonNull(publications.get(log.stream())).reportGap(log.missed(), log.restarted());
        }
        publications.values().forEach(Publication::end);
        publications
                .values()
                .forEach(publication -> publication.awaitHandled(publication.lastSequence(), Units.FOREVER));
    }

    private void keepPace(Instant time, Runnable beforePause) throws InterruptedException {
        if (firstTime == null) {
            firstTime = time;
            firstAt = System.nanoTime();
        } else if (speed != null) {
            long due = (long) ((double) TimeUnit.NANOSECONDS.convert(Duration.between(firstTime, time)) / speed);
            if (due > System.nanoTime() - firstAt) {
                beforePause.run();
                TimeUnit.NANOSECONDS.sleep(due - (System.nanoTime() - firstAt));
            }
        }
    }

    private void sayGap(LogReader<DynamicEvent> log, String where) {
        if (log.missed() > 0) {
            Messages.say(
                    "the log of '" + log.stream() + "' lacks " + Messages.count(log.missed(), "event") + " " + where);
        }
        if (log.restarted()) {
            Messages.say("the log of '" + log.stream() + "' may lack events " + where
                    + ", where its source or its recorder was lost or restarted");
        }
        status = log.missed() > 0 || log.restarted() ? Exit.FAILED : status;
    }
}
