package io.tidegate.benchmarks.trial;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import org.HdrHistogram.Histogram;

/** The measuring loops. Messages are numbered from 1, through the warm-up and on. */
public final class Meter {
    /** Round trips, in microseconds. */
    public static final String P50 = "p50";

    public static final String MEAN = "mean";
    public static final String P99 = "p99";
    public static final String P999 = "p99.9";

    /** Millions of messages a second. */
    public static final String RATE = "rate";

    /** 10^9 bytes a second. */
    public static final String BANDWIDTH = "bandwidth";

    /** Steps a second, and the milliseconds that a writer spends on each. */
    public static final String STEPS = "steps";

    public static final String WRITING = "writing";

    /** The side of a cube of doubles that is staged. */
    public static final int SIDE = 256;

    /** How many ticks a recording has. */
    public static final long RECORDED_TICKS = 2_000_000;

    private static final int BATCH_BYTES = 256 * 1024;

    /** Sends the tick with a number, and returns when it has come back and been checked. */
    @FunctionalInterface
    public interface Echo {
        void roundTrip(long number) throws Exception;
    }

    /** A one-way flow. */
    public interface Flow {
        /** Sends the messages with these numbers, both included. */
        void send(long first, long last) throws Exception;

        /** Returns when the far end has said that it checked every message up to this one, the last that was sent. */
        void awaitChecked(long last) throws Exception;
    }

    private long sent;

    private Meter() {}

    public static Map<String, Double> roundTrips(Trial trial, Echo echo) throws Exception {
        var meter = new Meter();
        var nanos = new Histogram(Trial.PATIENCE.toNanos(), 3);
        return latencies(trial, time -> meter.echoFor(time, echo, nanos), nanos);
    }

    /** Returns the figures of a step that records its own times, in nanoseconds. */
    public static Map<String, Double> latencies(Trial trial, Turns.Step step, Histogram nanos) throws Exception {
        Turns.warmUp(trial, step);
        nanos.reset();
        Turns.measure(trial, step);
        return Map.of(
                MEAN,
                nanos.getMean() / 1e3,
                P50,
                nanos.getValueAtPercentile(50) / 1e3,
                P99,
                nanos.getValueAtPercentile(99) / 1e3,
                P999,
                nanos.getValueAtPercentile(99.9) / 1e3);
    }

    public static Map<String, Double> throughput(Trial trial, Flow flow) throws Exception {
        var meter = new Meter();
        int batch = Math.max(1, BATCH_BYTES / trial.bytes());
        return meter.rates(trial, time -> meter.sendFor(time, batch, flow));
    }

    /** Measures whole replays of a recording, each of which returns how many ticks it has checked. */
    public static Map<String, Double> replays(Trial trial, Callable<Long> replay) throws Exception {
        var meter = new Meter();
        Turns.Step step = time -> {
            long end = System.nanoTime() + time.toNanos();
            do {
                long ticks = replay.call();
                if (ticks != RECORDED_TICKS) {
                    throw new IllegalStateException("a replay had " + ticks + " of " + RECORDED_TICKS + " ticks");
                }
                meter.sent += ticks;
            } while (System.nanoTime() < end);
        };
        return meter.rates(trial, step);
    }

    /** Measures steps, one at a time. Each returns once it has been read, with the nanoseconds that its writer spent. */
    public static Map<String, Double> steps(Trial trial, Callable<Long> step) throws Exception {
        var writing = new Histogram(Trial.PATIENCE.toNanos(), 3);
        Turns.Step turn = time -> {
            long end = System.nanoTime() + time.toNanos();
            do {
                writing.recordValue(step.call());
            } while (System.nanoTime() < end);
        };
        Turns.warmUp(trial, turn);
        writing.reset();
        long nanos = Turns.measure(trial, turn);
        return Map.of(STEPS, writing.getTotalCount() * 1e9 / nanos, WRITING, writing.getMean() / 1e6);
    }

    private Map<String, Double> rates(Trial trial, Turns.Step step) throws Exception {
        Turns.warmUp(trial, step);
        long before = sent;
        long nanos = Turns.measure(trial, step);
        double perNano = (double) (sent - before) / nanos;
        return Map.of(RATE, perNano * 1e3, BANDWIDTH, perNano * trial.bytes());
    }

    private void echoFor(Duration time, Echo echo, Histogram nanos) throws Exception {
        long now = System.nanoTime();
        for (long end = now + time.toNanos(); now < end; ) {
            long start = System.nanoTime();
            echo.roundTrip(++sent);
            now = System.nanoTime();
            nanos.recordValue(now - start);
        }
    }

    private void sendFor(Duration time, int batch, Flow flow) throws Exception {
        long end = System.nanoTime() + time.toNanos();
        do {
            flow.send(sent + 1, sent + batch);
            sent += batch;
        } while (System.nanoTime() < end);
        flow.awaitChecked(sent);
    }
}
