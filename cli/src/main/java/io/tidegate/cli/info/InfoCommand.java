package io.tidegate.cli.info;

import com.fasterxml.jackson.core.JsonGenerator;
import io.tidegate.Connection;
import io.tidegate.Contact;
import io.tidegate.Format;
import io.tidegate.StreamInfo;
import io.tidegate.TransportStatus;
import io.tidegate.attr.Units;
import io.tidegate.cli.base.Exit;
import io.tidegate.cli.base.ManagerOptions;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.Output;
import io.tidegate.cli.base.Session;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tidegate info}. It belongs to the main thread. */
@Command(
        name = "info",
        customSynopsis = "tidegate info [CONTACT] [OPTION]...",
        description = {
            "Show the transports here, or the one that reaches a peer, and why not the others.",
            "For a peer, also list its streams and their formats."
        },
        footerHeading = "%nExamples:%n",
        footer = {"  tidegate info", "  tidegate info run/log.contact --json"})
public final class InfoCommand implements Callable<Integer> {
    @Parameters(
            arity = "0..1",
            paramLabel = "CONTACT",
            description = "A peer: HOST:PORT, unix:PATH, a contact line or a contact file.")
    @Nullable
    String peer;

    @Option(names = "--json", description = "Print one JSON object.")
    boolean json;

    @Mixin
    ManagerOptions manager = new ManagerOptions();

    @Override
    public Integer call() throws IOException {
        Contact contact = peer == null ? null : Contact.parse(peer);
        try (Session session = Session.open(manager.settings())) {
            if (contact == null) {
                show(session.manager().transports());
            } else {
                Connection connection = Messages.ifSlow(
                        "waiting for " + peer, () -> session.manager().connect(contact));
                show(connection, session.manager().streams(contact));
            }
        }
        return Exit.DONE;
    }

    private void show(List<TransportStatus> transports) throws IOException {
        if (json) {
            Output.standard().printJson(out -> write(out, "transports", transports));
            return;
        }
        List<String> lines = new ArrayList<>(List.of("Transports on this host, best first:"));
        lines.addAll(table(transports, "unavailable: "));
        Output.standard().print(lines);
    }

    private void show(Connection connection, List<StreamInfo> streams) throws IOException {
        if (json) {
            Output.standard().printJson(out -> {
                out.writeObjectFieldStart("peer");
                out.writeStringField("name", connection.peer().name());
                out.writeStringField("id", connection.peer().id());
                out.writeStringField("address", connection.peer().address());
                out.writeEndObject();
                out.writeStringField("transport", connection.transport());
                out.writeStringField("device", connection.device().orElse(null));
                out.writeNumberField("piggybackLimit", connection.piggybackLimit());
                write(out, "rejected", connection.rejected());
                write(out, streams);
            });
            return;
        }
        List<String> lines = new ArrayList<>(List.of(
                "Peer:            " + connection.peer().name() + " at "
                        + connection.peer().address(),
                "Transport:       " + connection.transport()
                        + connection.device().map(" on "::concat).orElse(""),
                "Piggyback limit: " + Units.formatSize(connection.piggybackLimit())));
        if (!connection.rejected().isEmpty()) {
            lines.add("Not chosen:");
            lines.addAll(table(connection.rejected(), ""));
        }
        lines.add(streams.isEmpty() ? "Streams:         none" : "Streams:");
        lines.addAll(table(streams, StreamInfo::name, stream -> format(stream).orElse("no event yet")));
        Output.standard().print(lines);
    }

    private static List<String> table(List<TransportStatus> transports, String beforeReason) {
        return table(
                transports,
                TransportStatus::name,
                t -> t.reason().map(beforeReason::concat).orElse("available"));
    }

    private static <T> List<String> table(List<T> rows, Function<T, String> name, Function<T, String> text) {
        int width = rows.stream().map(name).mapToInt(String::length).max().orElse(0);
        return rows.stream()
                .map(row -> "  " + name.apply(row)
                        + " ".repeat(width - name.apply(row).length() + 2) + text.apply(row))
                .toList();
    }

    private static Optional<String> format(StreamInfo stream) {
        return stream.format().map(Format::toString);
    }

    private static void write(JsonGenerator out, List<StreamInfo> streams) throws IOException {
        out.writeArrayFieldStart("streams");
        for (StreamInfo stream : streams) {
            out.writeStartObject();
            out.writeStringField("name", stream.name());
            out.writeStringField("format", format(stream).orElse(null));
            out.writeEndObject();
        }
        out.writeEndArray();
    }

    private static void write(JsonGenerator out, String field, List<TransportStatus> transports) throws IOException {
        out.writeArrayFieldStart(field);
        for (TransportStatus transport : transports) {
            out.writeStartObject();
            out.writeStringField("name", transport.name());
            out.writeStringField("reason", transport.reason().orElse(null));
            out.writeEndObject();
        }
        out.writeEndArray();
    }
}
