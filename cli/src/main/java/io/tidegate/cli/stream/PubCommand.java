package io.tidegate.cli.stream;

import io.tidegate.DynamicEvent;
import io.tidegate.Publication;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.cli.base.Exit;
import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.Session;
import io.tidegate.cli.text.CsvOptions;
import io.tidegate.cli.text.EncodingOption;
import io.tidegate.cli.text.EventReader;
import io.tidegate.cli.text.Source;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code tidegate pub}. It belongs to the main thread. */
@Command(
        name = "pub",
        customSynopsis = "tidegate pub STREAM [FILE|-] (--listen ADDR | --to CONTACT) [OPTION]...",
        description = {
            "Publish JSON Lines, a JSON array of objects, or CSV with a header: one event for each object or row.",
            "Exits 0 once the subscribers have handled every event."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  tidegate pub readings data.jsonl --listen 127.0.0.1:7000",
            "  tidegate pub readings export.csv --to run/readings.contact --decimal comma",
            "  tail -f app.jsonl | tidegate pub log --to run/log.contact"
        })
public final class PubCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "STREAM", description = "The stream's name.")
    String stream = "";

    @Parameters(index = "1", arity = "0..1", paramLabel = "FILE", description = "The input. Default: standard input.")
    String file = "-";

    @Mixin
    TargetOptions target = new TargetOptions();

    @Mixin
    EncodingOption encoding = new EncodingOption();

    @Mixin
    CsvOptions csv = new CsvOptions();

    @Override
    public Integer call() throws IOException {
        AttrList settings = target.check();
        try (Source input = Source.open(file, encoding.charset());
                Session session = Session.open(settings)) {
            Publication<DynamicEvent> publication = session.manager().publish(stream, DynamicEvent.class);
            target.meet(session, List.of(publication));
            return publish(input, publication);
        }
    }

    private int publish(Source source, Publication<DynamicEvent> publication) {
        int status = Exit.DONE;
        long last = 0;
        try {
            EventReader input = EventReader.of(source, csv);
            var formats = new FormatBudget();
            for (DynamicEvent event = input.next(); event != null; event = input.next()) {
                last = publication.submit(formats.fit(event, input));
            }
            publication.end();
        } catch (InputException malformed) {
            // The stream is not ended, so that no subscriber takes a part of the input for the whole.
            status = Exit.report(malformed);
        }
        try {
            publication.awaitHandled(last, Units.FOREVER);
            return status;
        } catch (TidegateException e) {
            if (status == Exit.DONE) {
                throw e;
            }
            return Math.max(status, Exit.report(e));
        }
    }
}
