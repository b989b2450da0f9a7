package io.tidegate.fabric.libfabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.fabric.libfabric.Rig.Fetch;
import io.tidegate.fabric.libfabric.Rig.Pair;
import io.tidegate.fabric.provider.Exposure;
import io.tidegate.fabric.testing.NeedsLibfabric;
import io.tidegate.spi.Segment;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;

/** The far end's loop runs only while it is awake, and no sleep of more than a short park ever times out. */
@NeedsLibfabric
class SleepTest {
    private static final long SHORT_PARK = 1_000_000;

    private final Rig rig = new Rig();
    private final AtomicBoolean woken = new AtomicBoolean();
    private OfiProvider sleepPolicy;
    private boolean asleep;

    @AfterEach
    void close() {
        rig.close();
    }

    private Pair connect(String name) throws Exception {
        sleepPolicy = rig.provider(name, () -> woken.set(true));
        rig.running.remove(sleepPolicy);
        Pair pair = rig.connect(rig.provider(name), sleepPolicy);
        pair.near().onDoorbell = () -> woken.set(true);
        return pair;
    }

    /** Takes a turn as a loop would, and tells whether it is now in a long sleep. */
    private boolean turn() {
        if (asleep) {
            if (!woken.getAndSet(false)) {
                return true;
            }
            sleepPolicy.awake();
        }
        asleep = false;
        if (!sleepPolicy.poll()) {
            asleep = sleepPolicy.prepareToSleep() > SHORT_PARK;
            if (!asleep) {
                sleepPolicy.awake();
            }
        }
        return asleep;
    }

    @OnEachProvider
    void anIdleLoopSleepsAndEachMessageWakesIt(String name) throws Exception {
        Pair pair = connect(name);
        for (int i = 1; i <= 50; i++) {
            rig.until(this::turn);
            rig.send(pair.near(), i % 2 == 0 ? 16 : 20_000);
            rig.until(() -> turn() && pair.far().frames == pair.near().sent);
        }

        assertThat(pair.far().frames).isEqualTo(50);
        assertThat(pair.near().doorbells.get() > 0).isEqualTo(name.equals("shm"));
    }

    @OnEachProvider
    void aSleepingOwnerStillServesReads(String name) throws Exception {
        Pair pair = connect(name);
        var source = new Segment(rig.slab(16 << 20), 0, 16 << 20);
        Exposure exposure = pair.far().lane.register(source);
        rig.until(this::turn);
        var read = new Fetch(exposure.address(), exposure.key(), new Segment(rig.slab(16 << 20), 0, 16 << 20));
        pair.near().lane.read(read);

        rig.until(() -> turn() && read.outcome().isDone());
        assertThat(read.target().view().mismatch(source.view())).isEqualTo(-1);
    }
}
