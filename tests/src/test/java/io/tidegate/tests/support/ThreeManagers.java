package io.tidegate.tests.support;

import static io.tidegate.tests.support.Rig.MOMENT;
import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ConnectionManager;
import io.tidegate.DeadlineException;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.attr.AttrList;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An origin, a middle that passes its stream on, and a destination. The link from the origin can be cut. */
@Timeout(120)
public abstract class ThreeManagers {
    public record Item(int number) {}

    @RegisterExtension
    protected final Rig rig = new Rig(Route.SOCKET_TCP);

    protected Publication<Item> upstream;
    protected Relay line;
    protected Rig.Pair middle;

    @BeforeEach
    protected void openManagers() {
        ConnectionManager origin = rig.manager("");
        upstream = origin.publish("in", Item.class);
        line = rig.relay(rig.listen(origin));
        middle = rig.pair();
    }

    /** Describes a subscription of the middle's to the origin. */
    protected SubscriptionBuilder<Item> input(String settings) {
        return middle.sender()
                .subscribe("in", Item.class, AttrList.parse(settings))
                .from(line.contact());
    }

    /** Subscribes the destination to a stream that the middle is about to publish. */
    protected Subscription<Item> output(String stream) {
        return middle.receiver().subscribe(stream, Item.class).open();
    }

    /** Submits the items with these numbers, and returns the last sequence. */
    protected long submit(int first, int last) {
        long sequence = 0;
        for (int number = first; number <= last; number++) {
            sequence = upstream.submit(new Item(number));
        }
        return sequence;
    }

    /** Submits 30 items, of which the second ten meet a cut link, and ends the stream. */
    protected void submitThirtyAndLoseTen() {
        upstream.awaitHandled(submit(1, 10), PATIENCE);
        line.suspend();
        patiently().until(() -> upstream.subscribers() == 0);
        submit(11, 20);
        line.resume();
        upstream.awaitSubscribers(1, PATIENCE);
        submit(21, 30);
        upstream.end();
    }

    /** Takes a stream to its end, and returns its numbers, with each gap as a negative count. */
    protected static List<Integer> numbersAndGaps(Subscription<Item> subscription) {
        List<Integer> seen = new ArrayList<>();
        for (Item item = subscription.next(PATIENCE); item != null; item = subscription.next(PATIENCE)) {
            if (subscription.info().missed() > 0) {
                seen.add((int) -subscription.info().missed());
            }
            seen.add(item.number());
        }
        return seen;
    }

    protected void assertUnhandled(long sequence) {
        assertThatThrownBy(() -> upstream.awaitHandled(sequence, MOMENT)).isInstanceOf(DeadlineException.class);
    }

    /** Asserts what a successor of the middle gets from the origin, which ends its stream. */
    protected void assertLeftForSuccessor(Integer... numbers) {
        upstream.end();
        assertThat(numbersAndGaps(
                        input("delivery=at-least-once, subscriber=middle").open()))
                .containsExactly(numbers);
    }
}
