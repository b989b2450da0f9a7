package io.tidegate.fabric.libfabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class DeafnessTest {
    @Test
    void silenceIsCountedInBeatsAndAnythingHeardEndsIt() {
        var heartbeat = new Heartbeat(30);

        assertThat(LongStream.of(1, 1, 1, 1, 2, 2, 2, 2, 2).mapToObj(heard -> heartbeat.findsSilence(heard, 10)))
                .containsExactly(false, false, false, false, false, false, false, false, true);
    }

    @Test
    void onlyAQuietLanePings() {
        var heartbeat = new Heartbeat(30);

        assertThat(LongStream.of(1, 2, 2, 3).mapToObj(heartbeat::needsPing)).containsExactly(false, false, true, false);
    }

    @Test
    void aSecondFailureCountsAgainstThatPeerAloneAndForAWhile() {
        var peers = new FailedPeers();

        peers.note("a", "first", 0);
        peers.note("b", "first", 0);
        assertThat(peers.repeated("a", 1)).isEmpty();
        peers.note("a", "second", 2);

        assertThat(peers.repeated("a", 3)).hasValue("second");
        assertThat(peers.repeated("b", 3)).isEmpty();
        assertThat(peers.repeated("a", 3 + FailedPeers.MEMORY)).isEmpty();
    }
}
