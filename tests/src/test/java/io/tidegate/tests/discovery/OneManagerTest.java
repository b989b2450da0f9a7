package io.tidegate.tests.discovery;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.attr.AttrList;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OneManagerTest {
    private final ConnectionManager manager = ConnectionManager.open(AttrList.parse("memory.send=8MiB"));

    record Image(long number, Block pixels) {}

    @AfterEach
    void closeManager() {
        manager.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aHandlerGetsItsOwnManagersEventsWithNoConnectionWhicheverComesFirst(boolean subscribesFirst) {
        List<String> seen = new CopyOnWriteArrayList<>();
        Supplier<Subscription<String>> subscribe =
                () -> manager.subscribe("s", String.class).where("value != 'b'").onEvent(word -> seen.add(word));
        Subscription<String> subscription = subscribesFirst ? subscribe.get() : null;
        Publication<String> words = manager.publish("s", String.class);
        subscription = subscribesFirst ? subscription : subscribe.get();

        words.awaitHandled(words.submitAll(List.of("a", "b", "c")), PATIENCE);
        assertThat(seen).containsExactly("a", "c");
        words.end();
        subscription.awaitEnd(PATIENCE);
        assertThat(manager.connections()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "overflow=latest", "delivery=at-least-once"})
    void blocksAreLentAndTheirMemoryComesBack(String settings) {
        var last = new AtomicLong();
        Publication<Image> images = manager.publish("s", Image.class);
        Subscription<Image> subscription = manager.subscribe("s", Image.class, AttrList.parse(settings))
                .onEvent(image -> {
                    assertThat(image.pixels().getLong(8)).isEqualTo(image.number());
                    last.set(image.number());
                });
        for (long number = 1; number <= 100; number++) {
            try (Block pixels = manager.allocate(1 << 20, PATIENCE)) {
                pixels.putLong(8, number);
                images.submit(new Image(number, pixels));
            }
        }
        images.end();

        subscription.awaitEnd(PATIENCE);
        assertThat(last).hasValue(100);
        patiently().until(() -> manager.statistics().sendMemoryUsed() == 0);
    }

    @Test
    void aManagerThatListensRelaysAStreamUnderItsOwnNameAndTakesItsOwnOnlyWhenAsked() {
        Publication<String> onward = manager.publish("s", String.class);
        manager.subscribe("s", String.class).onEvent(word -> onward.submit(word + "!"));
        Contact contact = manager.listen();
        Subscription<String> own =
                manager.subscribe("s", String.class).from(Contact.self()).open();
        try (ConnectionManager other = ConnectionManager.open()) {
            Publication<String> words = other.publish("s", String.class);
            words.connect(contact);
            words.awaitHandled(words.submit("word"), PATIENCE);
            words.end();
        }

        assertThat(own.next(PATIENCE)).isEqualTo("word!");
        assertThat(onward.subscribers()).isOne();
        assertThat(onward.lastSequence()).isOne();
    }

    @Test
    void aSubscriptionThatHasHadItsOwnManagersEventsKeepsThemWhenThatListens() {
        Publication<String> words = manager.publish("s", String.class);
        Subscription<String> own = manager.subscribe("s", String.class).open();
        words.submit("before");
        manager.listen();
        words.submit("after");

        assertThat(List.of(own.next(PATIENCE), own.next(PATIENCE))).containsExactly("before", "after");
    }

    @Test
    void aDeadLetterThatAPatternFailsOnDoesNotComeRoundAgain() {
        var attempts = new AtomicInteger();
        Publication<String> words = manager.publish("s", String.class);
        manager.subscribe("*", String.class, AttrList.parse("dead-letter=rejects"))
                .onEvent(word -> {
                    attempts.incrementAndGet();
                    throw new IOException("planned");
                });
        words.submit("word");
        patiently()
                .until(() -> manager.statistics().subscriptions().get(0).failed() == 2
                        && manager.statistics().subscriptions().get(0).queued() == 0);

        assertThat(attempts).hasValue(2);
        assertThat(manager.statistics().publications()).allMatch(publication -> publication.submitted() == 1);
    }
}
