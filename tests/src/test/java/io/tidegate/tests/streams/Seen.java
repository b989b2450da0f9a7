package io.tidegate.tests.streams;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.EventInfo;
import io.tidegate.Subscription;
import java.util.List;

/** An event as its subscriber saw it. */
record Seen(String stream, String publisher, long number, long missed, boolean redelivered, boolean restarted) {
    static Seen of(Item item, EventInfo info) {
        assertThat(item).as("an event, not the end").isNotNull();
        assertThat(item.number()).as("the event with this sequence").isEqualTo(info.sequence());
        assertThat(item.isIntact()).as("event %d is intact", item.number()).isTrue();
        return new Seen(
                info.stream(),
                info.publisher().id(),
                item.number(),
                info.missed(),
                info.redelivered(),
                info.restarted());
    }

    static Seen next(Subscription<Item> subscription) {
        return of(subscription.next(PATIENCE), subscription.info());
    }

    /** Asserts that events 1 to {@code last} all came, the first time in order, and that every repeat is flagged. */
    static void assertAtLeastOnce(List<Seen> events, long last) {
        long highest = 0;
        for (Seen event : events) {
            assertThat(event.missed()).as("missed before %s", event).isZero();
            if (event.number() <= highest) {
                assertThat(event.redelivered())
                        .as("the flag of the repeat %s", event)
                        .isTrue();
            } else {
                assertThat(event.number()).as("the next new event").isEqualTo(++highest);
            }
        }
        assertThat(highest).as("the last event").isEqualTo(last);
    }
}
