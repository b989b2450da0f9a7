package io.tidegate.internal.channel.receive;

import io.tidegate.internal.loop.LoopScheduler;
import io.tidegate.internal.loop.Timer;
import java.util.ArrayList;
import java.util.List;

/** Acknowledges events that nobody has asked about, a little later. It belongs to the loop. */
final class AckTimer {
    private static final long SOON_NANOS = 5_000_000;
    private static final long LATEST_NANOS = 500_000_000;

    private final Timer timer;
    private final List<InChannel> owing = new ArrayList<>();
    private long delay = SOON_NANOS;

    AckTimer(LoopScheduler loop) {
        timer = loop.timer(this::acknowledge);
    }

    /** Watches a channel until all that it has received is acknowledged. */
    void watch(InChannel channel) {
        if (!channel.owesAck) {
            channel.owesAck = true;
            owing.add(channel);
        }
        if (delay != SOON_NANOS || !timer.isSet()) {
            delay = SOON_NANOS;
            timer.set(delay);
        }
    }

    private void acknowledge() {
        boolean progress = false;
        int kept = 0;
        for (int i = 0; i < owing.size(); i++) {
            InChannel channel = owing.get(i);
            progress |= channel.acks.send();
            channel.owesAck = !channel.isAcknowledged();
            if (channel.owesAck) {
                owing.set(kept++, channel);
            }
        }
        while (owing.size() > kept) {
            owing.remove(owing.size() - 1);
        }
        // A stalled consumer must not keep the loop awake.
        delay = progress ? SOON_NANOS : Math.min(2 * delay, LATEST_NANOS);
        if (kept > 0) {
            timer.set(delay);
        }
    }
}
