package io.tidegate.benchmarks.product;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Publication;
import io.tidegate.benchmarks.trial.Meter;
import io.tidegate.benchmarks.trial.Rendezvous;
import io.tidegate.benchmarks.trial.Tick;
import io.tidegate.benchmarks.trial.Trial;
import io.tidegate.benchmarks.trial.Turns;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** The near end of {@link Scale}. Each producer has a thread, which gives its streams one tick each in turn. */
final class Producers {
    private static final int TICKS_PER_CLOCK_READING = 1024;
    private static final int COUNTED_EVENTS = 100_000;

    private final List<Producer> all;
    private final ExecutorService threads;
    private long sent;

    private Producers(List<Producer> all) {
        this.all = all;
        threads = Executors.newFixedThreadPool(all.size());
    }

    static Map<String, Double> drive(Trial trial, Layout layout, Managers managers) throws Exception {
        List<Contact> subscribers = Rendezvous.await(trial, Layout.CONTACTS)
                .lines()
                .map(Contact::parse)
                .toList();
        var producers = new Producers(IntStream.range(0, layout.producers())
                .mapToObj(index -> new Producer(index, managers.open(), layout, subscribers))
                .toList());
        Map<String, Double> figures = new HashMap<>();
        try {
            figures.putAll(producers.measure(trial, layout));
        } finally {
            producers.threads.shutdownNow();
        }
        Producer first = producers.all.get(0);
        if (layout.counted()) {
            figures.put(Scale.ENCODINGS, encodings(first.cm, subscribers));
        }
        if (layout.stalled() != null
                && first.streams.get(0).statistics().stream().noneMatch(subscriber -> subscriber.delivered() == 0)) {
            throw new IllegalStateException("no subscriber was stalled");
        }
        producers.all.forEach(producer -> producer.streams.forEach(Publication::end));
        managers.close();
        Rendezvous.tell(trial, Layout.FINISHED, "");
        return figures;
    }

    private Map<String, Double> measure(Trial trial, Layout layout) throws Exception {
        ProcessHandle far = ProcessHandle.of(Long.parseLong(Rendezvous.await(trial, Layout.PID)))
                .orElseThrow(() -> new IllegalStateException("the far process has gone"));
        // One at a time at first, or the compiler would get only its equal share of a core, and need minutes.
        Turns.warmUp(trial, time -> {
            for (Producer producer : all) {
                producer.sendUntil(System.nanoTime() + time.toNanos() * 3 / 4 / all.size());
            }
            sendFor(time.dividedBy(4));
        });
        sent = 0;
        long before = cpu(far) + cpu(ProcessHandle.current());
        long took = Turns.measure(trial, this::sendFor);
        double deliveries = (double) sent * layout.subscribers();
        long used = cpu(far) + cpu(ProcessHandle.current()) - before;
        return Map.of(Meter.RATE, deliveries / took * 1e3, Scale.COST, used / deliveries);
    }

    /** Returns once all that it sent has been checked. */
    private void sendFor(Duration time) throws Exception {
        long end = System.nanoTime() + time.toNanos();
        List<Callable<Long>> jobs = new ArrayList<>();
        all.forEach(producer -> jobs.add(() -> producer.sendUntil(end)));

        for (Future<Long> job : threads.invokeAll(jobs)) {
            sent += job.get();
        }
    }

    /** Unlike a sum over threads, this counts those that have ended. */
    private static long cpu(ProcessHandle process) {
        return process.info()
                .totalCpuDuration()
                .orElseThrow(() -> new IllegalStateException("cannot read the CPU time of process " + process))
                .toNanos();
    }

    private static double encodings(ConnectionManager cm, List<Contact> subscribers) {
        Publication<Counted> events = cm.publish(Layout.COUNTED_STREAM, Counted.class);
        subscribers.forEach(events::connect);
        long before = Counted.READS.sum();
        for (int count = 1; count <= COUNTED_EVENTS; count++) {
            events.submit(new Counted(Tick.of(Layout.number(0, count))));
        }
        events.awaitHandled(COUNTED_EVENTS, Trial.PATIENCE);
        events.end();
        return (double) (Counted.READS.sum() - before) / COUNTED_EVENTS;
    }

    /** It belongs to the thread that runs its current job. */
    private static final class Producer {
        private final int index;
        private final ConnectionManager cm;
        private final List<Publication<Tick>> streams = new ArrayList<>();
        private long rounds;

        Producer(int index, ConnectionManager cm, Layout layout, List<Contact> subscribers) {
            this.index = index;
            this.cm = cm;
            for (int stream = 0; stream < layout.streams(); stream++) {
                Publication<Tick> ticks = cm.publish(Layout.stream(stream), Tick.class);
                subscribers.forEach(ticks::connect);
                streams.add(ticks);
            }
        }

        long sendUntil(long end) {
            long before = rounds;
            do {
                send(Math.max(1, TICKS_PER_CLOCK_READING / streams.size()));
            } while (System.nanoTime() < end);
            streams.forEach(ticks -> ticks.awaitHandled(rounds, Trial.PATIENCE));
            return (rounds - before) * streams.size();
        }

        private void send(int count) {
            for (int round = 1; round <= count; round++) {
                for (int stream = 0; stream < streams.size(); stream++) {
                    streams.get(stream).submit(Tick.of(Layout.number(index, rounds + round)));
                }
            }
            rounds += count;
        }
    }
}
