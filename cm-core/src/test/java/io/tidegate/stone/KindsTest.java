package io.tidegate.stone;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ClosedException;
import io.tidegate.HandlerException;
import io.tidegate.attr.AttrList;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class KindsTest extends GraphFixture {
    @Test
    void attributesTravelThroughEveryKind() {
        Split<String> split = numbers.to(graph.filter("urgent", (number, attributes) -> attributes.has("urgent")))
                .to(graph.transform("word", number -> "n" + number))
                .to(graph.store("last", 1))
                .to(graph.split("split"));
        Router<String, Integer> router = split.branch("only").to(graph.router("length", word -> word.length()));
        MultiInput<String> pass = graph.multiInput("pass");
        Inlet<String> words = router.otherwise().to(pass.inlet("words", 1));
        pass.onChange(() -> {
            while (words.size() > 0) {
                pass.emit(words.take());
            }
        });
        pass.to(graph.terminal("show", (word, attributes) -> seen.add(word + " " + attributes)));
        graph.start();
        numbers.submit(1, AttrList.parse("urgent=a"));
        numbers.submit(2);
        numbers.submit(3, AttrList.parse("urgent=b"));
        finish();
        assertThat(seen).containsExactly("n1 urgent=a", "n3 urgent=b");
    }

    @Test
    void aStorePassesOnItsOverflowAndObeysSendOnAndClear() {
        Store<Integer> store = numbers.to(graph.store("last", 2));
        store.to(collect());
        graph.start();
        submit(1, 2, 3);
        assertThat(seen).containsExactly(1);
        assertThat(store.size()).isEqualTo(2);
        store.sendOn();
        submit(4, 5);
        store.clear();
        submit(6);
        assertThat(seen).containsExactly(1, 2, 3);
        finish();
        assertThat(seen).containsExactly(1, 2, 3, 6);
    }

    @Test
    void closingReportsWhatAStoreStillHeld() {
        numbers.to(graph.store("last", 5)).to(collect());
        graph.start();
        submit(1, 2);
        assertThatThrownBy(graph::close).hasMessageContaining("store 'last' still held 2 events");
        assertThatThrownBy(() -> submit(3)).isInstanceOf(ClosedException.class);
    }

    @Test
    void anEventWithNoRouteFailsUntilOtherwiseIsWired() {
        Router<Integer, Integer> router = numbers.to(graph.router("parity", number -> number % 2));
        router.route(0).to(collect());
        graph.start();
        submit(2);
        assertThatThrownBy(() -> submit(3)).hasMessageContaining("router 'parity' has no route for key '1'");
        router.otherwise().to(graph.terminal("rest", number -> seen.add(-number)));
        submit(5);
        assertThat(seen).containsExactly(2, -5);
    }

    @Test
    void aBranchThatThrowsIsNamedAndKeepsTheEventFromNoOther() {
        var cause = new Exception("no");
        Split<Integer> split = numbers.to(graph.split("split"));
        split.branch("a").to(graph.terminal("bad", number -> {
            throw cause;
        }));
        split.branch("b").to(collect());
        graph.start();
        assertThatThrownBy(() -> submit(1))
                .isInstanceOf(HandlerException.class)
                .hasMessageContaining("terminal 'bad' threw")
                .hasCause(cause);
        split.cut("a");
        submit(2);
        assertThatThrownBy(() -> split.cut("b")).hasMessageContaining("only branch");
        finish();
        assertThat(seen).containsExactly(1, 2);
    }

    @Test
    void aTimerGoesOnAfterAFailureAndEndsOnNull() {
        var calls = new AtomicInteger();
        graph.timer("tick", Duration.ofMillis(1), tick -> switch (calls.incrementAndGet()) {
                    case 2 -> throw new Exception("no");
                    case 4 -> null;
                    default -> calls.get();
                })
                .to(collect());
        numbers.remove(PATIENCE);
        graph.start();
        assertThatThrownBy(() -> graph.awaitEnd(PATIENCE)).hasMessageContaining("timer 'tick' threw");
        graph.awaitEnd(PATIENCE);
        assertThat(seen).containsExactly(1, 3);
    }

    @Test
    void aTimerThatIsHeldUpDelaysNoOther() {
        Sink<Object> frozen = numbers.to(graph.terminal("frozen", event -> {}));
        frozen.freeze();
        graph.timer("held", Duration.ofMillis(1), tick -> tick).to(frozen);
        graph.timer("free", Duration.ofMillis(20), tick -> tick).to(collect());
        graph.start();
        patiently().until(() -> seen.size() >= 3);
        frozen.thaw();
        finish();
    }

    @Test
    void threadsDoNotGrowWithTheStones() {
        long before = Thread.activeCount();
        Set<Long> ticked = ConcurrentHashMap.newKeySet();
        Split<Integer> split = numbers.to(graph.split("split"));
        for (long i = 0; i < 300; i++) {
            long id = i;
            split.branch("b" + i).to(graph.store("store", 1)).to(collect());
            graph.timer("timer", MOMENT, tick -> id).to(graph.terminal("mark", mark -> ticked.add(mark)));
        }
        graph.start();
        submit(1);
        patiently().until(() -> ticked.size() == 300);
        finish();
        assertThat(seen).hasSize(300);
        assertThat(Thread.activeCount() - before).isLessThan(20);
    }

    @Test
    void theDrawingEscapesNames() {
        Router<Integer, String> router = numbers.to(graph.router("a \"b\" \\N &lt;\r\n", number -> "k"));
        MultiInput<Integer> join = graph.multiInput("join");
        router.route("k\"").to(join.inlet("left", 1));
        join.freeze();
        assertThat(graph.toDot()).isEqualTo("""
                digraph stones {
                  rankdir=LR;
                  node [shape=box];
                  s0 [label="numbers\\nentry"];
                  s1 [label="a \\"b\\" \\\\N &amp;lt; \\n\\nrouter"];
                  s2 [label="join\\nmulti-input", style=dashed];
                  s0 -> s1;
                  s1 -> s2 [label="k\\" / left"];
                }
                """);
    }
}
