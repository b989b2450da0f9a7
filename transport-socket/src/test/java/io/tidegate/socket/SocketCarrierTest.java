package io.tidegate.socket;

import static io.tidegate.socket.LinkPair.body;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.attr.AttrList;
import io.tidegate.spi.Carrier;
import io.tidegate.spi.CarrierHost;
import io.tidegate.spi.PullChunk;
import io.tidegate.spi.Terms;
import io.tidegate.spi.Transport;
import io.tidegate.spi.UnavailableException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.ServiceLoader;
import org.junit.jupiter.api.Test;

class SocketCarrierTest implements CarrierHost {
    private final Carrier carrier =
            ServiceLoader.load(Transport.class).findFirst().orElseThrow().open(this);
    private final Queue<PullChunk> chunks = new ArrayDeque<>();
    private long wait = Long.MAX_VALUE;
    private int asked;
    private int woken;

    private record Limit(
            boolean dialler, AttrList settings, OptionalInt piggybackLimit, String localAddress, byte[] secret)
            implements Terms {}

    @Test
    void theSchedulerIsAskedOnlyAfterAChange() {
        carrier.poll();
        assertThat(asked).isZero();

        carrier.pullsChanged();
        assertThat(woken).isEqualTo(1);
        assertThat(carrier.prepareToSleep()).isZero();
        carrier.poll();
        carrier.poll();
        assertThat(asked).isEqualTo(1);
        assertThat(carrier.prepareToSleep()).isEqualTo(Long.MAX_VALUE);
    }

    @Test
    void theLoopSleepsUntilTheNextWindow() {
        wait = Duration.ofHours(1).toNanos();
        carrier.pullsChanged();
        carrier.poll();
        carrier.poll();
        assertThat(asked).isEqualTo(1);
        assertThat(carrier.prepareToSleep()).isBetween(wait / 2, wait);
    }

    @Test
    void aChunkIsGrantedOnceItsTimeHasCome() throws IOException {
        try (LinkPair pair = new LinkPair()) {
            LinkEnd.Pull offer = pair.offer(body(new byte[10]));
            wait = 1_000_000;
            carrier.pullsChanged();
            carrier.poll();
            chunks.add(offer.nextChunk(body(new byte[10]), 10));

            LinkPair.soon(carrier::poll, true);
            pair.runUntil(() -> !offer.outcomes.isEmpty());
            assertThat(offer.outcomes).containsExactly(LinkEnd.COPIED);
        }
    }

    @Test
    void tooHighAPiggybackLimitIsRefusedWithBothSizes() {
        Terms terms = new Limit(true, settings(), OptionalInt.of(2 << 20), "", new byte[32]);
        assertThatThrownBy(() -> carrier.prepare("", terms))
                .isInstanceOf(UnavailableException.class)
                .hasMessageContainingAll("2097152", "1048576");
    }

    @Override
    public AttrList settings() {
        return AttrList.empty();
    }

    @Override
    public void wakeLoop() {
        woken++;
    }

    @Override
    public PullChunk nextChunk() {
        asked++;
        return chunks.poll();
    }

    @Override
    public long nanosUntilNextChunk() {
        return wait;
    }
}
