package io.tidegate.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.attr.AttrList;
import io.tidegate.internal.channel.send.PublishedStream;
import io.tidegate.internal.wire.Frame;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.Messages;
import io.tidegate.spi.Frames;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** When events are flushed, on a clock that the test moves. A trimmed log shows that its events were. */
class EventWriterTest {
    public record Tick(long number) {}

    public record Listed(List<Tick> ticks) {}

    public record Nested(Tick tick, String text, double[] values, java.time.Instant at, Optional<Long> count) {}

    private final History history = new History(0, PlantedFault.NONE, null);
    private final SimulatedManager manager = new SimulatedManager(history, "P", History.PUBLISHER, AttrList.empty());
    private final SimulatedManager peer = new SimulatedManager(history, "S", History.PUBLISHER, AttrList.empty());
    private final PublishedStream stream = manager.published.prepare("ticks", Tick.class, AttrList.empty());
    private int flushesAsked;
    private final EventWriter<Tick> writer = new EventWriter<>(
            stream, Tick.class, manager.loop, new FlushPolicy.PauseTimer(), target -> () -> flushesAsked++);
    private SimulatedLink link;

    @BeforeEach
    void subscribe() {
        manager.published.publish(stream);
        link = SimulatedLink.connect(history, manager, peer, 2000, Integer.MAX_VALUE);
        link.outbound.control(subscription());
        manager.loop.turn();
    }

    @Test
    void eachEventOfAQuietStreamIsSentAtOnce() {
        assertThat(framesFor(5000, 1000)).isEqualTo(5000);
        assertThat(flushesAsked).isZero();
    }

    @Test
    void soIsEachOfABurstOfAThousand() {
        assertThat(framesFor(1000, 0)).isEqualTo(1000);
    }

    @Test
    void aSustainedStreamIsSentInRunsAndTheLoopSendsTheRest() {
        framesFor(1200, 0);
        assertThat(flushesAsked).isOne();
        assertThat(framesFor(10_000, 0)).isBetween(25, 35);

        int before = link.waiting();
        assertThat(writer.flushBatch()).as("it looks once more").isTrue();
        assertThat(link.waiting()).isEqualTo(before + 1);
        assertThat(writer.flushBatch()).isFalse();
        assertThat(flushesAsked).isOne();
        assertThat(framesFor(1, 0)).isOne();
    }

    @Test
    void aStreamThatSlowsDownIsSentEventByEventAgain() {
        framesFor(1200, 0);
        framesFor(1200, 10_000);

        assertThat(framesFor(100, 10_000)).isEqualTo(100);
    }

    @Test
    void onlyTypesThatRunNoneOfTheProgramsCodeAreEncodedUnderTheLock() {
        assertThat(List.of(Tick.class, Nested.class, String.class, byte[].class))
                .allMatch(PlainTypes::isPlain);
        assertThat(PlainTypes.isPlain(Listed.class)).isFalse();
    }

    private int framesFor(int events, long pauseNanos) {
        int before = link.waiting();
        for (int i = 0; i < events; i++) {
            manager.loop.advance(pauseNanos);
            manager.loop.outside(
                    () -> assertThat(writer.tryInPlace(new Tick(1))).isPositive());
        }
        return link.waiting() - before;
    }

    private static Frame subscription() {
        byte[] fields =
                new Messages.Subscribe(1, "ticks", 0, AttrList.empty()).fields().toBytes();
        ByteBuffer frame = ByteBuffer.allocate(Frames.HEADER + fields.length).put(Frames.HEADER, fields);
        return new Frame().wrap(frame, 0, Frames.header(frame.capacity(), FrameType.SUBSCRIBE, 0, 0));
    }
}
