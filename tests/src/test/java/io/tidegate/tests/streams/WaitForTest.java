package io.tidegate.tests.streams;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ConnectionManager;
import io.tidegate.DeadlineException;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.attr.AttrList;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class WaitForTest {
    private final ConnectionManager manager = ConnectionManager.open(AttrList.parse("wait-for=a:b:2|other:5"));

    @AfterEach
    void closeManager() {
        manager.close();
    }

    @Test
    void nothingIsSentUntilTheSubscribersHaveComeAndThenNobodyIsWaitedForAgain() throws Exception {
        Publication<String> words = manager.publish("a:b", String.class);
        Subscription<String> first = manager.subscribe("a:b", String.class).open();
        assertThat(words.trySubmit("early")).isZero();
        assertThatThrownBy(() -> words.submit("early", Duration.ZERO))
                .isInstanceOf(DeadlineException.class)
                .hasMessageContaining("of 2 subscribers");
        var sent = CompletableFuture.supplyAsync(() -> words.submit("one"));

        try (Subscription<String> second =
                manager.subscribe("a:b", String.class).open()) {
            assertThat(second.next(PATIENCE)).isEqualTo("one");
        }
        assertThat(sent.get(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isEqualTo(1);
        words.submit("two");

        assertThat(List.of(first.next(PATIENCE), first.next(PATIENCE))).containsExactly("one", "two");
    }

    @Test
    void everyWayToSendFailsIfTheyNeverCome() {
        Publication<String> words = manager.publish("other", String.class, AttrList.parse("connect-timeout=1ms"));

        assertThatThrownBy(() -> words.submit("a")).isInstanceOf(DeadlineException.class);
        assertThatThrownBy(() -> words.submit("a", AttrList.parse("x=1"))).isInstanceOf(DeadlineException.class);
        assertThatThrownBy(() -> words.submitAll(List.of("a"))).hasCauseInstanceOf(DeadlineException.class);
        assertThatThrownBy(words::end).isInstanceOf(DeadlineException.class);
        assertThat(words.lastSequence()).isZero();
    }

    @Test
    void aStreamThatIsNotNamedWaitsForNobody() {
        assertThat(manager.publish("a", String.class).submit("word")).isEqualTo(1);
    }
}
