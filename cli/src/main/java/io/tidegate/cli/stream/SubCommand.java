package io.tidegate.cli.stream;

import io.tidegate.DynamicEvent;
import io.tidegate.EventInfo;
import io.tidegate.Format;
import io.tidegate.cli.base.Output;
import io.tidegate.cli.text.EventWriter;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tidegate sub}. It belongs to the main thread. */
@Command(
        name = "sub",
        customSynopsis = "tidegate sub STREAM (--from CONTACT... | --listen ADDR) [OPTION]...",
        description = {
            "Print a stream's events as JSON Lines or CSV.",
            "Exits 0 once the stream has ended, and 1 if a publisher left before that, events were lost that no overflow setting gave up, or --where seems to name a field that no event has."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  tidegate sub readings --from 127.0.0.1:7000 --count 10",
            "  tidegate sub 'sensors.*' --from run/ --where 'value > 20' --envelope",
            "  tidegate sub readings --from 127.0.0.1:7000 --csv > readings.csv",
            "  tidegate sub jobs --from run/jobs.contact --group workers",
            "  tidegate sub orders --from run/orders.contact --name archive --start earliest >> orders.jsonl",
            "  tidegate sub log --contact-file run/log.contact --publishers 4 > all.jsonl"
        })
public final class SubCommand implements Callable<Integer> {
    @Parameters(paramLabel = "STREAM", description = "The stream's name, or a pattern with * for any characters.")
    String stream = "";

    @Option(names = "--csv", description = "Print CSV, with the first event's fields as the columns.")
    boolean csv;

    @Option(
            names = "--envelope",
            description = "Print each event's stream, publisher, sequence and attributes with it.")
    boolean envelope;

    @Mixin
    SourceOptions source = new SourceOptions();

    @Override
    public Integer call() throws IOException {
        return new StreamTaker(stream, source).run(session -> new Printer(Output.standard()));
    }

    private final class Printer implements EventSink {
        private final Envelopes envelopes = new Envelopes("publisher", Format.Kind.STRING);
        private final EventWriter writer;
        private final UnflushedEvents unflushed;

        Printer(Output out) throws IOException {
            writer = EventWriter.on(out, csv);
            unflushed = new UnflushedEvents(out);
        }

        @Override
        public void write(DynamicEvent event, EventInfo info) throws IOException {
            writer.write(
                    envelope
                            ? envelopes.wrap(
                                    info.stream(), info.publisher().name(), info.sequence(), info.attributes(), event)
                            : event);
            unflushed.add(info);
        }

        @Override
        public void flush() {
            unflushed.flush();
        }
    }
}
