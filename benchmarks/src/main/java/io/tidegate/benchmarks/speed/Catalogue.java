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
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Every row, with its target. One thread owns it while it is built. */
final class Catalogue {
    private static final String TIDEGATE = "io.tidegate.benchmarks.product.Tidegate";
    private static final String SCALE = "io.tidegate.benchmarks.product.Scale";
    private static final String PIPE = "io.tidegate.benchmarks.product.Pipe";
    private static final String QUOTES = "io.tidegate.benchmarks.product.Quotes";
    private static final String BURSTS = "io.tidegate.benchmarks.product.Bursts";
    private static final String IN_PLACE = "io.tidegate.benchmarks.product.InPlace";
    private static final String FIRST_BLOCKS = "io.tidegate.benchmarks.product.FirstBlocks";
    private static final String STORED = "io.tidegate.benchmarks.product.StoredTicks";
    private static final String STEPS = "io.tidegate.benchmarks.product.Steps";
    private static final String TO_PYTHON = "io.tidegate.benchmarks.product.ToPython";
    private static final String SST = "io.tidegate.benchmarks.peers.Sst";
    private static final String PYTHON_SOCKET = "io.tidegate.benchmarks.peers.PythonSocket";
    private static final String AERON_RECORDING = "io.tidegate.benchmarks.peers.AeronRecording";
    private static final String PLAIN_FILE = "io.tidegate.benchmarks.peers.PlainFile";
    private static final String AERON_QUOTES = "io.tidegate.benchmarks.peers.AeronQuotes";
    private static final String NETTY_TLS = "io.tidegate.benchmarks.peers.NettyTls";
    private static final String AERON = "io.tidegate.benchmarks.peers.AeronIpc";
    private static final String AERON_UDP = "io.tidegate.benchmarks.peers.AeronUdp";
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
    private static final Figure STEP_RATE = new Figure(Meter.STEPS, "steps/s");
    private static final Figure WRITING = new Figure(Meter.WRITING, "ms");
    private static final Figure IDLE = new Figure("idle", "% of a core");
    private static final Figure COST = new Figure("cost", "ns");
    private static final Figure ENCODINGS = new Figure("encodings", "per event");
    private static final Figure LINES = new Figure("lines", "lines/s");
    private static final Figure FIRST = new Figure("first", "s");

    private static final String SPIN = "spin, inline";
    private static final String DEFAULTS = "defaults";
    private static final String STOCK = "defaults, stock JVM";
    private static final Duration SECOND = Duration.ofSeconds(1);

    /** No object is under 16 bytes, so this allows none per event, only the odd one of a timer or a wait. */
    private static final Target NO_GARBAGE = under(0.1);

    private final List<Row> rows = new ArrayList<>();

    private Catalogue() {}

    static List<Row> rows() {
        var catalogue = new Catalogue();
        catalogue.typed();
        catalogue.local();
        catalogue.bursts();
        catalogue.localBlocks();
        catalogue.tcp();
        catalogue.udp();
        catalogue.fabric("tcp");
        catalogue.fabric("shm");
        catalogue.garbage("local", "local");
        catalogue.garbage("tcp", "TCP");
        catalogue.scale();
        catalogue.logs();
        catalogue.arrays();
        catalogue.pipe();
        return List.copyOf(catalogue.rows);
    }

    private void typed() {
        Entrant one = stream(QUOTES, "1").stock();
        Entrant aeronOne = brisk(stream(AERON_QUOTES, "1").stock().pin());
        rows.add(new Row("typed-1", "Typed stream, local, 1 subscriber", STOCK, RATE, one, aeronOne, atLeast(1)));
        Entrant varied = stream(QUOTES, "varied").stock();
        Entrant aeronVaried = brisk(stream(AERON_QUOTES, "varied").stock().pin());
        String texts = "Typed stream, local, 1 subscriber, 4,096 texts";
        rows.add(new Row("typed-varied", texts, STOCK, RATE, varied, aeronVaried, atLeast(1)));
        Entrant four = stream(QUOTES, "4").stock().warmedFor(6);
        Entrant aeronFour = stream(AERON_QUOTES, "4").stock();
        rows.add(new Row("typed-4", "Typed stream, local, 4 subscribers", STOCK, RATE, four, aeronFour, atLeast(1)));
        Entrant safe = stream(QUOTES, "at-least-once").stock();
        rows.add(new Row("typed-at-least-once", "Typed stream, at least once", STOCK, RATE, safe, one, atLeast(0.9)));
        Entrant group = stream(QUOTES, "group").stock();
        rows.add(new Row("typed-group", "Typed stream, a group of one", STOCK, RATE, group, one, atLeast(0.9)));
    }

    private void local() {
        Entrant spin = roundTrip(TIDEGATE, "local/spin").pin();
        Entrant aeronSpin = brisk(roundTrip(AERON, "spin").pin());
        latency("local-trip-spin", "local", SPIN, P50, spin, aeronSpin, atMost(1));
        latency("local-trip-spin", "local", SPIN, P99, spin, aeronSpin, atMost(1));

        Entrant defaults = roundTrip(TIDEGATE, "local/defaults");
        Entrant aeronDefaults = brisk(roundTrip(AERON, DEFAULTS));
        latency("local-trip-defaults", "local", DEFAULTS, P50, defaults, aeronDefaults, null);
        latency("local-trip-defaults", "local", DEFAULTS, P99, defaults, aeronDefaults, atMost(0.5));

        Entrant idle = roundTrip(TIDEGATE, "local/idle").timed(SECOND.dividedBy(2), SECOND);
        rows.add(new Row("local-idle", "Idle, local", DEFAULTS, IDLE, idle, null, under(1)));

        Entrant ticks = stream(TIDEGATE, "local/spin").pin();
        Entrant aeronTicks = brisk(stream(AERON, "spin").pin());
        rows.add(new Row(
                "local-stream", "64 B stream, local", SPIN + ", submitAll", RATE, ticks, aeronTicks, atLeast(1)));
    }

    /** The longer burst lasts until its events are sent in batches. */
    private void bursts() {
        Entrant lone = burst(1);
        for (int length : List.of(100, 5000)) {
            Entrant burst = burst(length);
            String work = "Last event of a burst of " + length + ", local, p99";
            rows.add(new Row("local-burst-" + length, work, STOCK, P99, burst, lone, atMost(3)));
        }
    }

    /** There are under a thousand bursts a second, so both the compiler and a percentile need longer. */
    private static Entrant burst(int length) {
        return roundTrip(BURSTS, Integer.toString(length))
                .stock()
                .timed(SECOND.multipliedBy(14), SECOND.multipliedBy(3));
    }

    private void localBlocks() {
        blocks("local", "local", 1, AERON, "spin", atLeast(2));
        blocks("local", "local", 64, MEMCPY, "copy", atLeast(0.85));

        Entrant large = bulk(IN_PLACE, "4", 64 << 20, Payload.REUSED).timed(SECOND.multipliedBy(4), SECOND);
        Entrant small = bulk(IN_PLACE, "4", 1 << 20, Payload.REUSED).timed(SECOND.multipliedBy(4), SECOND);
        String work = "64 MiB to 4 subscribers, local, p50, beside 1 MiB";
        rows.add(new Row("local-in-place", work, "read-in-place", P50, large, small, atMost(1.25)));

        Entrant cold = bulk(FIRST_BLOCKS, "local/defaults", 32 << 20, Payload.REUSED)
                .stock()
                .warmedFor(4);
        var figure = new Figure("first", "of the warm rate");
        String first = "A new process's first ten 32 MiB blocks, local, in a window";
        rows.add(new Row("local-first-blocks", first, STOCK, figure, cold, null, atLeast(0.5)));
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

        Entrant defaults = roundTrip(TIDEGATE, "tcp/defaults").warmedFor(10);
        latency("tcp-trip-defaults", "TCP", DEFAULTS, P50, defaults, roundTrip(NETTY, DEFAULTS), atMost(1));
        latency("tcp-trip-defaults", "TCP", DEFAULTS, P99, defaults, roundTrip(NETTY, DEFAULTS), atMost(1));

        String work = "64 B stream, TCP";
        Entrant ticks = stream(TIDEGATE, "tcp/defaults");
        rows.add(new Row("tcp-stream-netty", work, DEFAULTS, RATE, ticks, stream(NETTY, "batched"), atLeast(4)));
        rows.add(new Row("tcp-stream-jeromq", work, DEFAULTS, RATE, ticks, stream(JEROMQ, "tuned"), atLeast(6)));

        blocks("tcp", "TCP", 1, SOCKET, "spin", atLeast(0.9));
        blocks("tcp", "TCP", 64, SOCKET, "spin", atLeast(0.9));
        blocks("tls", "TLS", 1, NETTY_TLS, "jdk", atLeast(1));
        blocks("tls", "TLS", 64, NETTY_TLS, "jdk", atLeast(1));
    }

    private void udp() {
        Entrant trips = roundTrip(TIDEGATE, "udp/spin").pin().warmedFor(8);
        latency(
                "udp-trip-spin",
                "UDP",
                SPIN,
                P50,
                trips,
                roundTrip(AERON_UDP, "spin").pin(),
                atMost(1.1));
        udpStream("udp-stream", "", "udp/spin", "spin");
        udpStream("udp-stream-1500", ", MTU 1500", "udp-ethernet/spin", "ethernet");
        udpStream("udp-stream-loss", ", MTU 1500, 1% loss", "udp-ethernet/spin/lossy", "ethernet/lossy");
    }

    private void udpStream(String id, String path, String mode, String aeronMode) {
        Entrant ticks = stream(TIDEGATE, mode).pin().warmedFor(6);
        rows.add(new Row(
                id,
                "64 B stream, UDP" + path,
                SPIN + ", submitAll",
                RATE,
                ticks,
                stream(AERON_UDP, aeronMode).pin(),
                atLeast(1)));
    }

    private void fabric(String provider) {
        String route = "fabric-" + provider;
        String name = "libfabric " + provider;
        // The compiler shares a core with the spinning loop, and its pauses weigh on a mean.
        Entrant spin = roundTrip(TIDEGATE, route + "/spin").pin().warmedFor(8);
        Entrant pingPong = roundTrip(PINGPONG, provider).pin().timed(SECOND.dividedBy(2), SECOND);
        latency(route + "-trip-spin", name, SPIN, MEAN, spin, pingPong, atMost(1.25));
        blocks(route, name, 64, READS, provider, atLeast(0.85));
    }

    private void garbage(String route, String name) {
        Entrant ticks = stream(TIDEGATE, route + "/garbage").timed(SECOND.multipliedBy(3), SECOND.dividedBy(10));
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
            rows.add(new Row(
                    "scale-stalled-" + policy, work, DEFAULTS, RATE, beside, scaled("stalled/none"), atLeast(0.95)));
        }
    }

    private void logs() {
        Entrant appends = stream(STORED, "append").warmedFor(3);
        rows.add(new Row(
                "log-append",
                "64 B appends to a log, synced",
                DEFAULTS,
                RATE,
                appends,
                brisk(stream(AERON_RECORDING, "append").pin()),
                atLeast(1)));
        rows.add(new Row(
                "log-replay",
                "64 B replay of a log, local",
                DEFAULTS,
                RATE,
                stream(STORED, "replay"),
                brisk(stream(AERON_RECORDING, "replay").pin()),
                atLeast(1)));
        Entrant blocks = bulk(STORED, "append", 16 << 20, Payload.REUSED).timed(SECOND, SECOND);
        Entrant plain = bulk(PLAIN_FILE, "write", 16 << 20, Payload.REUSED).timed(SECOND.dividedBy(4), SECOND);
        rows.add(new Row(
                "log-blocks", "16 MiB blocks to a log, synced", DEFAULTS, BANDWIDTH, blocks, plain, atLeast(0.8)));
    }

    private void arrays() {
        for (String selection : List.of("whole", "plane")) {
            for (String sst : List.of("ON", "OFF", "OFF/stock")) {
                steps(selection, "array", sst);
            }
            steps(selection, "block", "ON");
            steps(selection, "block", "OFF");
        }
        Entrant python = bulk(TO_PYTHON, DEFAULTS, 8 << 20, Payload.REUSED).warmedFor(4);
        Entrant plain = bulk(PYTHON_SOCKET, "blocking", 8 << 20, Payload.REUSED);
        rows.add(new Row("python-8m", "8 MiB to Python, TCP", DEFAULTS, BANDWIDTH, python, plain, atLeast(0.7)));
    }

    private void steps(String selection, String from, String mode) {
        Entrant ours =
                bulk(STEPS, selection + "/" + from, 128 << 20, Payload.REUSED).warmedFor(3);
        Entrant sst = bulk(SST, selection + "/" + mode, 128 << 20, Payload.REUSED);
        String id = String.join(
                "-", "arrays", selection, from, mode.replace('/', '-').toLowerCase(Locale.ROOT));
        boolean whole = selection.equals("whole");
        String work = whole ? "A whole field of 128 MiB, TCP" : "Its strided plane, TCP";
        String put = from.equals("array") ? "put of an array" : "put of a block";
        rows.add(new Row(id, work, put, STEP_RATE, ours, sst, atLeast(whole ? 1.5 : 10)));
        if (whole) {
            rows.add(new Row(id + "-writer", "Its writer's time", put, WRITING, ours, sst, atMost(0.5)));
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
        int warmUp = mebibytes == 1 ? 11 : peer.equals(NETTY_TLS) ? 6 : 3;
        int peersWarmUp = peer.equals(NETTY_TLS) ? 3 : 1;
        for (Payload payload : Payload.values()) {
            String form = Entrant.lower(payload);
            rows.add(new Row(
                    route + "-" + mebibytes + "m-" + form,
                    mebibytes + " MiB " + form + ", " + name,
                    DEFAULTS,
                    BANDWIDTH,
                    bulk(TIDEGATE, route + "/defaults", mebibytes << 20, payload)
                            .warmedFor(warmUp),
                    bulk(peer, peerMode, mebibytes << 20, payload).pin().warmedFor(peersWarmUp),
                    target));
        }
    }

    /** Tidegate with few is the peer of Tidegate with many. */
    private void growth(String shape, String what, int few, int many) {
        Entrant large = scaled(shape + "/" + many);
        Entrant small = scaled(shape + "/" + few);
        String work = "CPU per delivery, " + many + " " + what;
        rows.add(new Row("scale-" + shape, work, DEFAULTS, COST, large, small, atMost(1.1)));
    }

    /** The cost includes the compilers' CPU, and they need longer when many threads share the cores with them. */
    private static Entrant scaled(String mode) {
        int count = mode.startsWith("stalled") ? 1 : Integer.parseInt(mode.substring(mode.indexOf('/') + 1));
        return stream(SCALE, mode).warmedFor(count > 10 ? 10 : count > 1 ? 6 : 4);
    }

    /** For a peer whose path is so short that its figures have settled after a second. */
    private static Entrant brisk(Entrant peer) {
        return peer.warmedFor(2);
    }
}
