package io.tidegate.fabric.libfabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.fabric.libfabric.Rig.Pair;
import io.tidegate.fabric.provider.LaneSetup;
import io.tidegate.fabric.testing.NeedsLibfabric;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** An shm endpoint whose queue a killed sender has blocked hears nothing, which is all that can be seen of it. */
@NeedsLibfabric
class DeafEndpointTest {
    private static final long BEAT = TimeUnit.SECONDS.toNanos(20);

    private final Rig rig = new Rig();
    private final OfiProvider hub = rig.provider("shm");

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void anEndpointThatHearsNothingFromAnyoneIsReplaced() throws Exception {
        Pair silent = rig.connect(hub, rig.provider("shm"));
        FabricPort first = Rig.port(hub);

        silent.near().lane.beat(BEAT);
        assertThat(first.isOpen()).isTrue();
        silent.near().lane.beat(BEAT);

        assertThat(silent.near().failure).contains("nothing has come over the fabric");
        assertThat(first.isOpen()).isFalse();
        exchange(rig.connect(rig.provider("shm"), hub));
    }

    @Test
    void oneSilentPeerDoesNotCostTheOthersTheirEndpoint() throws Exception {
        Pair silent = rig.connect(hub, rig.provider("shm"));
        Pair lively = rig.connect(rig.provider("shm"), hub);

        for (int beat = 0; beat < 2; beat++) {
            exchange(lively);
            silent.near().lane.beat(BEAT);
        }

        assertThat(silent.near().failure).contains("nothing has come over the fabric");
        exchange(lively);
    }

    @Test
    void aProofThatHearsNothingReplacesAnUnusedEndpoint() throws Exception {
        FabricPort first = Rig.port(hub);

        failProof();

        assertThat(first.isOpen()).isFalse();
        exchange(rig.connect(rig.provider("shm"), hub));
    }

    @Test
    void aProofThatHearsNothingLeavesAnEndpointWithQuietLanes() throws Exception {
        Pair quiet = rig.connect(rig.provider("shm"), hub);

        failProof();

        exchange(quiet);
    }

    private void failProof() throws Exception {
        byte[] secret = rig.secret();
        LaneSetup dialler = rig.prepare(rig.provider("shm"), true, secret);
        LaneSetup listener = rig.prepare(hub, false, secret);
        listener.attach(dialler.offer());
        long start = System.nanoTime();
        rig.until(() -> System.nanoTime() - start > OfiSetup.TELLING_SILENCE);
        assertThat(listener.awaited()).isPresent();
        listener.abandon();
        dialler.abandon();
    }

    private void exchange(Pair pair) {
        rig.send(pair.near(), 100);
        rig.deliver(pair.near(), pair.far());
    }
}
