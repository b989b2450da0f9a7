package io.tidegate.benchmarks.speed;

import static io.tidegate.benchmarks.speed.Entrant.bulk;
import static io.tidegate.benchmarks.speed.Entrant.roundTrip;
import static io.tidegate.benchmarks.speed.Entrant.stream;
import static io.tidegate.benchmarks.speed.Target.atLeast;
import static io.tidegate.benchmarks.speed.Target.atMost;
import static io.tidegate.benchmarks.speed.Target.under;

import io.tidegate.benchmarks.speed.Row.Figure;
import io.tidegate.benchmarks.trial.Meter;
import io.tidegate.benchmarks.trial.Payload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Every row, with its target. One thread owns it while it is built. */
final class Catalogue {
    private static final String TIDEGATE = "io.tidegate.benchmarks.product.Tidegate";
    private static final String SCALE = "io.tidegate.benchmarks.product.Scale";
    private static final String PIPE = "io.tidegate.benchmarks.product.Pipe";
    private static final String AERON = "io.tidegate.benchmarks.peers.AeronIpc";
    private static final String SOCKET = "io.tidegate.benchmarks.peers.RawSocket";
    private static final String NETTY = "io.tidegate.benchmarks.peers.NettyTcp";
    private static final String JEROMQ = "io.tidegate.benchmarks.peers.JeroMq";
    private static final String MEMCPY = "io.tidegate.benchmarks.peers.Memcpy";
    private static final String PINGPONG = "io.tidegate.benchmarks.fabric.FiPingPong";
    private static final String READS = "io.tidegate.benchmarks.fabric.BareReads";

    private static final Figure P50 = new Figure(Meter.P50, "µs");
    private static final Figure P99 = new Figure(Meter.P99, "µs");
    private static final Figure MEAN = new Figure(Meter.MEAN, "µs");
    private static final Figure RATE = new Figure(Meter.RATE, "M/s");
    private static final Figure BANDWIDTH = new Figure(Meter.BANDWIDTH, "GB/s");
    private static final Figure IDLE = new Figure("idle", "% of a core");
    private static final Figure COST = new Figure("cost", "ns");
    private static final Figure ENCODINGS = new Figure("encodings", "per event");
    private static final Figure LINES = new Figure("lines", "lines/s");
    private static final Figure FIRST = new Figure("first", "s");

    private static final String SPIN = "spin, inline";
    private static final String DEFAULTS = "defaults";
    private static final Duration SECOND = Duration.ofSeconds(1);

    /** No object is under 16 bytes, so this allows none per event, only the odd one of a timer or a wait. */
    private static final Target NO_GARBAGE = under(0.1);

    private final List<Row> rows = new ArrayList<>();

    private Catalogue() {}

    static List<Row> rows() {
        var catalogue = new Catalogue();
        catalogue.local();
        catalogue.tcp();
        catalogue.fabric("tcp");
        catalogue.fabric("shm");
        catalogue.garbage("local", "local");
        catalogue.garbage("tcp", "TCP");
        catalogue.scale();
        catalogue.pipe();
        return List.copyOf(catalogue.rows);
    }

    private void local() {
        Entrant spin = roundTrip(TIDEGATE, "local/spin").pin();
        Entrant aeronSpin = brisk(roundTrip(AERON, "spin").pin());
        latency("local-trip-spin", "local", SPIN, P50, spin, aeronSpin, atMost(1.25));
        latency("local-trip-spin", "local", SPIN, P99, spin, aeronSpin, atMost(1.25));

        Entrant defaults = roundTrip(TIDEGATE, "local/defaults");
        Entrant aeronDefaults = brisk(roundTrip(AERON, DEFAULTS));
        latency("local-trip-defaults", "local", DEFAULTS, P50, defaults, aeronDefaults, null);
        latency("local-trip-defaults", "local", DEFAULTS, P99, defaults, aeronDefaults, atMost(0.5));

        Entrant idle = roundTrip(TIDEGATE, "local/idle").timed(SECOND.dividedBy(2), SECOND);
        rows.add(new Row("local-idle", "Idle, local", DEFAULTS, IDLE, idle, null, under(1)));

        Entrant ticks = stream(TIDEGATE, "local/spin").pin();
        Entrant aeronTicks = brisk(stream(AERON, "spin").pin());
        rows.add(new Row("local-stream", "64 B stream, local", SPIN, RATE, ticks, aeronTicks, atLeast(1)));

        blocks("local", "local", 1, AERON, "spin", atLeast(2));
        blocks("local", "local", 64, MEMCPY, "copy", atLeast(0.85));
    }

    private void tcp() {
        Entrant spin = roundTrip(TIDEGATE, "tcp/spin").pin();
        latency(
                "tcp-trip-spin",
                "TCP",
                SPIN,
                P50,
                spin,
                brisk(roundTrip(SOCKET, "spin").pin()),
                atMost(1.15));

        Entrant defaults = roundTrip(TIDEGATE, "tcp/defaults");
        latency("tcp-trip-defaults", "TCP", DEFAULTS, P50, defaults, roundTrip(NETTY, DEFAULTS), atMost(1));

        String work = "64 B stream, TCP";
        Entrant ticks = stream(TIDEGATE, "tcp/defaults");
        rows.add(new Row("tcp-stream-netty", work, DEFAULTS, RATE, ticks, stream(NETTY, "batched"), atLeast(3)));
        rows.add(new Row("tcp-stream-jeromq", work, DEFAULTS, RATE, ticks, stream(JEROMQ, "tuned"), atLeast(6)));

        blocks("tcp", "TCP", 1, SOCKET, "spin", atLeast(0.9));
        blocks("tcp", "TCP", 64, SOCKET, "spin", atLeast(0.9));
    }

    private void fabric(String provider) {
        String route = "fabric-" + provider;
        String name = "libfabric " + provider;
        // The compiler shares a core with the spinning loop, and its pauses weigh on a mean.
        Entrant spin = roundTrip(TIDEGATE, route + "/spin").pin().timed(SECOND.multipliedBy(10), SECOND);
        Entrant pingPong = roundTrip(PINGPONG, provider).pin().timed(SECOND.dividedBy(2), SECOND);
        latency(route + "-trip-spin", name, SPIN, MEAN, spin, pingPong, atMost(1.25));
        blocks(route, name, 64, READS, provider, atLeast(0.85));
    }

    private void garbage(String route, String name) {
        Entrant ticks = stream(TIDEGATE, route + "/defaults");
        for (String end : List.of("submit", "receive")) {
            String work = (end.equals("submit") ? "Garbage in submit, " : "Garbage beyond the record, ") + name;
            var figure = new Figure("garbage." + end, "B/event");
            rows.add(new Row(route + "-garbage-" + end, work, DEFAULTS, figure, ticks, null, NO_GARBAGE));
        }
    }

    private void scale() {
        growth("fan-out", "subscribers", 1, 8);
        growth("fan-in", "producers", 1, 32);
        growth("streams", "streams", 10, 100);
        Entrant fanOut = scaled("fan-out/8");
        rows.add(new Row("scale-encodings", "Encodings, 8 subscribers", DEFAULTS, ENCODINGS, fanOut, null, atMost(1)));
        for (String policy : List.of("latest", "drop-oldest")) {
            Entrant beside = scaled("stalled/" + policy);
            String work = "64 B stream beside a stalled " + policy;
            rows.add(new Row("scale-stalled-" + policy, work, DEFAULTS, RATE, beside, scaled("stalled/none"), null));
        }
    }

    private void pipe() {
        Entrant pipe = stream(PIPE, DEFAULTS).timed(SECOND, SECOND);
        rows.add(new Row("pipe-lines", "pub to sub, 100 B lines", DEFAULTS, LINES, pipe, null, atLeast(300_000)));
        rows.add(new Row("pipe-first", "pub to sub, first line", DEFAULTS, FIRST, pipe, null, atMost(1)));
    }

    private void latency(
            String id, String route, String mode, Figure figure, Entrant ours, Entrant peer, @Nullable Target target) {
        String work = "64 B round trip, " + route + ", " + figure.name();
        rows.add(new Row(id + "-" + figure.name(), work, mode, figure, ours, peer, target));
    }

    private void blocks(String route, String name, int mebibytes, String peer, String peerMode, Target target) {
        // The path of a block is long and runs seldom, so its compiling goes on for seconds, and takes one of the two
        // cores.
        Duration warmUp = SECOND.multipliedBy(mebibytes == 1 ? 8 : 3);
        for (Payload payload : Payload.values()) {
            String form = Entrant.lower(payload);
            rows.add(new Row(
                    route + "-" + mebibytes + "m-" + form,
                    mebibytes + " MiB " + form + ", " + name,
                    DEFAULTS,
                    BANDWIDTH,
                    bulk(TIDEGATE, route + "/defaults", mebibytes << 20, payload)
                            .timed(warmUp, SECOND),
                    bulk(peer, peerMode, mebibytes << 20, payload).pin(),
                    target));
        }
    }

    /** Tidegate with few is the peer of Tidegate with many. */
    private void growth(String shape, String what, int few, int many) {
        Entrant large = scaled(shape + "/" + many);
        Entrant small = scaled(shape + "/" + few);
        String work = "CPU per delivery, " + many + " " + what;
        rows.add(new Row("scale-" + shape, work, DEFAULTS, COST, large, small, atMost(1)));
    }

    /** The cost includes the compilers' CPU, and they need longer when many threads share the cores with them. */
    private static Entrant scaled(String mode) {
        return stream(SCALE, mode).timed(SECOND.multipliedBy(mode.equals("fan-in/32") ? 14 : 4), SECOND);
    }

    /** For a peer whose path is so short that its figures have settled after a second. */
    private static Entrant brisk(Entrant peer) {
        return peer.timed(SECOND.multipliedBy(2), SECOND);
    }
}
