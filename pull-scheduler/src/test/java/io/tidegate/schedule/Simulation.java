package io.tidegate.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.attr.AttrList;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Senders on one link, on a simulated clock, with a window at the start of each second. Senders with bytes to send
 * share the link equally, and a lane asks only when one of its chunks ends or its sleep does. One thread owns it.
 */
final class Simulation {
    static final long MS = 1_000_000;
    static final long SECOND = 1000 * MS;

    private static final int MOST_STEPS = 2_000_000;

    final List<Sender> senders = new ArrayList<>();
    double linkBytesPerNano;
    double bytesInside;
    double bytesOutside;

    /** The most that other traffic would have had to wait for, in nanoseconds. */
    long longestQueue;

    private final long window;
    private final long latency;
    final PullScheduler<Sender> scheduler;
    private final Set<Sender> busy = new LinkedHashSet<>();
    private final long[] wakeAt = new long[2];
    private long now;

    static final class Sender {
        /** The sender's own limit. 0 stalls it. */
        double bytesPerNano = Double.MAX_VALUE;

        long received;
        private final Deque<Chunk<Sender>> reads = new ArrayDeque<>();
        private int lane;
        private int depth;
        private long nextOffset;
        private double progress;
    }

    Simulation(long window, double linkBytesPerNano, long latency) {
        this(window, linkBytesPerNano, latency, "pull.order=fair");
    }

    Simulation(long window, double linkBytesPerNano, long latency, String more) {
        this.window = window;
        this.linkBytesPerNano = linkBytesPerNano;
        this.latency = latency;
        var schedule = Schedule.from(AttrList.parse("pull.period=1s, pull.windows=0.." + window + "ns, " + more));
        this.scheduler = new PullScheduler<>(schedule, () -> now, () -> now);
    }

    Sender add(int lane, long preferredChunk, int depth) {
        var sender = new Sender();
        sender.lane = lane;
        sender.depth = depth;
        senders.add(sender);
        scheduler.add(sender, lane, sender, Long.MAX_VALUE, preferredChunk, depth);
        Arrays.fill(wakeAt, now);
        return sender;
    }

    void hold(Sender sender, boolean held) {
        scheduler.hold(sender, held);
        Arrays.fill(wakeAt, now);
    }

    void resetCounts() {
        bytesInside = 0;
        bytesOutside = 0;
        longestQueue = 0;
        senders.forEach(sender -> sender.received = 0);
    }

    double shareInside() {
        return bytesInside / (bytesInside + bytesOutside);
    }

    void runUntil(long end) {
        for (int steps = 0; now < end; steps++) {
            if (steps == MOST_STEPS) {
                throw new AssertionError("no end after " + steps + " steps, at " + now + " ns");
            }
            for (int lane = 0; lane < wakeAt.length; lane++) {
                if (wakeAt[lane] <= now) {
                    ask(lane);
                }
            }
            advance(Math.min(end, Math.min(wakeAt[0], wakeAt[1])));
        }
    }

    private boolean isOpen() {
        return now % SECOND < window;
    }

    private void ask(int lane) {
        long sleep;
        while ((sleep = scheduler.nanosUntilNext(lane)) == 0) {
            Chunk<Sender> chunk = scheduler.next(lane);
            Sender sender = chunk.transfer().handle();
            assertThat(isOpen()).as("a chunk starts inside a window").isTrue();
            assertThat(chunk.offset()).isEqualTo(sender.nextOffset);
            assertThat(sender.reads.size()).isLessThan(sender.depth);
            sender.nextOffset += chunk.length();
            sender.reads.add(chunk);
            busy.add(sender);
        }
        assertThat(scheduler.next(lane)).isNull();
        assertThat(sleep).isPositive();
        wakeAt[lane] = sleep == Long.MAX_VALUE ? sleep : now + sleep;
    }

    /** Moves bytes up to the limit, or to the first moment at which a rate changes or a window opens or shuts. */
    private void advance(long limit) {
        long until = Math.min(limit, now - now % SECOND + (isOpen() ? window : SECOND));
        List<Sender> sending = new ArrayList<>();
        for (Sender sender : busy) {
            long firstByte = sender.reads.element().startedAt() + latency;
            if (firstByte > now) {
                until = Math.min(until, firstByte);
            } else if (sender.bytesPerNano > 0) {
                sending.add(sender);
            }
        }
        double queued = sending.stream()
                .mapToDouble(sender -> sender.reads.stream()
                                .filter(read -> read.startedAt() + latency <= now)
                                .mapToLong(Chunk::length)
                                .sum()
                        - sender.progress)
                .sum();
        longestQueue = Math.max(longestQueue, (long) (queued / linkBytesPerNano));
        double share = linkBytesPerNano / sending.size();
        for (Sender sender : sending) {
            double left = sender.reads.element().length() - sender.progress;
            until = Math.min(until, now + (long) Math.ceil(left / Math.min(share, sender.bytesPerNano)));
        }
        boolean open = isOpen();
        long elapsed = until - now;
        now = until;
        for (Sender sender : sending) {
            double bytes = elapsed * Math.min(share, sender.bytesPerNano);
            bytesInside += open ? bytes : 0;
            bytesOutside += open ? 0 : bytes;
            sender.progress += bytes;
            if (sender.progress > sender.reads.element().length() - 1e-3) {
                finish(sender);
            }
        }
    }

    private void finish(Sender sender) {
        Chunk<Sender> chunk = sender.reads.remove();
        sender.progress = 0;
        sender.received += chunk.length();

        if (sender.reads.isEmpty()) {
            busy.remove(sender);
        }
        scheduler.finished(chunk);
        wakeAt[sender.lane] = now;
    }
}
