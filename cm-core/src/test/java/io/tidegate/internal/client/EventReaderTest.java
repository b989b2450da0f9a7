package io.tidegate.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.Contact;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.channel.SubscribeOptions;
import io.tidegate.internal.channel.receive.HeldEvent;
import io.tidegate.internal.channel.receive.SubscribedStream;
import io.tidegate.internal.channel.send.PublishedStream;
import io.tidegate.internal.memory.PooledBlock;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Orders of events that a random {@link History} seldom meets. */
class EventReaderTest {
    public record Padded(long number, String pad) {}

    private final History history = new History(0, PlantedFault.NONE, null);
    private final SimulatedManager publisher = new SimulatedManager(history, "P", History.PUBLISHER, AttrList.empty());
    private final SimulatedManager subscriber =
            new SimulatedManager(history, "S", Contact.parse("tidegate:1+address=subscriber:1"), AttrList.empty());
    private final SimulatedLink near = SimulatedLink.connect(history, subscriber, publisher, 100, Integer.MAX_VALUE);

    /** Some of the large events' heads are the first record of a page. */
    @Test
    void anEventThatIsStillBeingPulledIsNeverTakenForOneOfTheLastRun() {
        PublishedStream published = publisher.published.prepare("s", Padded.class, AttrList.empty());
        publisher.published.publish(published);
        var writer = new EventWriter<>(
                published, Padded.class, publisher.loop, new FlushPolicy.PauseTimer(), target -> () -> {});
        var spec = new SubscribedStream.Spec(
                "s",
                Padded.class,
                AttrList.empty(),
                List.of(History.PUBLISHER),
                SubscribeOptions.of(AttrList.empty(), "", ""));
        var stream = new SubscribedStream(subscriber.subscribed, spec, new Unwoken());
        var reader = new EventReader(stream, subscriber::lease);
        stream.start();
        deliverFrames();
        List<Long> taken = new ArrayList<>();

        for (long number = 1; number <= 3000; number += 3) {
            writer.tryInPlace(new Padded(number, "x".repeat((int) number % 40)));
            deliverFrames();
            takeAll(reader, taken);
            writer.write(new Padded(number + 1, "x".repeat(200)), AttrList.empty(), new Allocating());
            writer.write(new Padded(number + 2, ""), AttrList.empty(), new Allocating());
            deliverFrames();
            takeAll(reader, taken);
            assertThat(taken).last().isEqualTo(number);
            assertThat(near.transfers.pullOne()).isTrue();
        }
        writer.flushBatch();
        deliverFrames();
        takeAll(reader, taken);

        assertThat(taken).isEqualTo(LongStream.rangeClosed(1, 3000).boxed().toList());
    }

    private void deliverFrames() {
        while (publisher.step() || subscriber.step() || near.deliverOne() || near.far.deliverOne()) {
            assertThat(near.isOpen()).isTrue();
        }
    }

    private static void takeAll(EventReader reader, List<Long> taken) {
        for (Object event = reader.take(); event != null; event = reader.take()) {
            if (event instanceof Padded padded) {
                taken.add(padded.number);
                reader.settle();
            }
        }
    }

    private static final class Unwoken implements SubscribedStream.Taker {
        @Override
        public void wake() {}

        @Override
        public void deadLetter(HeldEvent event, String reason) {
            throw new AssertionError(reason);
        }
    }

    private final class Allocating implements EventWriter.Patience {
        @Override
        public LongPredicate beginWait() {
            return seen -> false;
        }

        @Override
        public PooledBlock allocate(long length) {
            return publisher.memory.tryAllocate(length);
        }
    }
}
