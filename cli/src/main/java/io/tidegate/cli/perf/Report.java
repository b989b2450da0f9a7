package io.tidegate.cli.perf;

import com.fasterxml.jackson.core.JsonGenerator;
import io.tidegate.attr.Units;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.perf.Meter.Results;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/** The results, for people and as JSON. */
final class Report {
    private Report() {}

    static List<String> text(Results results) {
        Latency trips = results.latency();
        return List.of(
                "transport   " + results.transport() + ", to " + results.peer(),
                String.format(
                        Locale.ROOT,
                        "round trip  p50 %.1f, p90 %.1f, p99 %.1f, p99.9 %.1f, max %.1f \u00b5s",
                        trips.p50() / 1e3,
                        trips.p90() / 1e3,
                        trips.p99() / 1e3,
                        trips.p999() / 1e3,
                        trips.max() / 1e3),
                String.format(
                        Locale.ROOT,
                        "events      %,d a second, of %d bytes each",
                        Math.round(results.events().perSecond()),
                        Traffic.SMALL_BYTES),
                "blocks      " + Units.formatSize(bandwidth(results)) + "/s, in blocks of "
                        + Units.formatSize(Traffic.BLOCK_BYTES),
                "checked     " + Messages.count(trips.count(), "round trip") + ", "
                        + Messages.count(results.events().count(), "event") + " and "
                        + Messages.count(results.blocks().count(), "block") + ": intact and in order");
    }

    static void json(JsonGenerator fields, Results results) throws IOException {
        Latency trips = results.latency();
        fields.writeStringField("transport", results.transport());
        fields.writeStringField("peer", results.peer());
        fields.writeNumberField("roundTrips", trips.count());
        fields.writeObjectFieldStart("roundTripNanos");
        fields.writeNumberField("p50", trips.p50());
        fields.writeNumberField("p90", trips.p90());
        fields.writeNumberField("p99", trips.p99());
        fields.writeNumberField("p999", trips.p999());
        fields.writeNumberField("max", trips.max());
        fields.writeEndObject();
        fields.writeNumberField("events", results.events().count());
        fields.writeNumberField("eventBytes", Traffic.SMALL_BYTES);
        fields.writeNumberField("eventsPerSecond", Math.round(results.events().perSecond()));
        fields.writeNumberField("blocks", results.blocks().count());
        fields.writeNumberField("blockBytes", Traffic.BLOCK_BYTES);
        fields.writeNumberField("blockBytesPerSecond", bandwidth(results));
    }

    private static long bandwidth(Results results) {
        return Math.round(results.blocks().perSecond() * Traffic.BLOCK_BYTES);
    }
}
