package io.tidegate.tests.stones;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.DeadlineException;
import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.Publication;
import io.tidegate.stone.Entry;
import io.tidegate.stone.Graph;
import io.tidegate.stone.Inlet;
import io.tidegate.stone.MultiInput;
import io.tidegate.stone.Store;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(120)
class StoneBlocksTest {
    private static final int MIB = 1 << 20;

    record Frame(int number, Block pixels) {}

    record Deep(Map<String, List<Frame>> frames, Block[] loose, Block absent) {}

    @RegisterExtension
    final Rig rig = new Rig(Route.SOCKET_TCP);

    private static int first(Block block) {
        int[] value = new int[1];
        block.get(0, value);
        return value[0];
    }

    private static void assertAllFree(ConnectionManager manager) {
        try (Block all = manager.allocate(4 * MIB, Duration.ZERO)) {
            assertThat(all.length()).isEqualTo(4 * MIB);
        }
    }

    /** The relay has no memory that a copy would fit in, and can receive only a fraction of the blocks at once. */
    @ParameterizedTest
    @EnumSource(names = {"SOCKET_TCP", "FABRIC_LOCAL"})
    void blocksAreForwardedWithNoCopyAndFreed(Route route) throws Exception {
        try (Rig own = new Rig(route).open();
                var graph = new Graph()) {
            Rig.Pair pair = own.pair("memory.send=1MiB, memory.receive=12MiB", "");
            List<Integer> seen = new CopyOnWriteArrayList<>();
            var last = pair.receiver().subscribe("out", Frame.class).onEvent(frame -> seen.add(first(frame.pixels())));
            graph.source("in", pair.sender().subscribe("in", DynamicEvent.class))
                    .to(graph.store("last", 2))
                    .to(graph.transform("type", event -> new Frame(0, (Block) event.get("pixels"))))
                    .to(graph.bridge("out", pair.publish("out", Frame.class)));
            graph.start();
            ConnectionManager origin = own.manager("");
            Publication<Frame> frames = origin.publish("in", Frame.class);
            route.assertRan(frames.connect(own.listen(pair.sender())));
            for (int i = 0; i < 30; i++) {
                try (Block pixels = origin.allocate(2 * MIB)) {
                    pixels.put(0, new int[] {i});
                    frames.submit(new Frame(i, pixels));
                }
            }
            frames.end();
            last.awaitEnd(PATIENCE);
            graph.awaitEnd(PATIENCE);
            assertThat(seen).isEqualTo(IntStream.range(0, 30).boxed().toList());
        }
    }

    @Test
    void aStoreKeepsTheSameMemoryAtAnyDepthAndFreesIt() {
        ConnectionManager manager = rig.manager("memory.send=4MiB");
        List<Integer> seen = new ArrayList<>();
        try (var graph = new Graph()) {
            Entry<Deep> entry = graph.entry("entry");
            Store<Deep> store = entry.to(graph.store("store", 4));
            store.to(graph.terminal("read", deep -> {
                seen.add(first(deep.frames().get("a").get(0).pixels()));
                seen.add(first(deep.loose()[0]));
            }));
            graph.start();
            try (Block one = manager.allocate(MIB);
                    Block two = manager.allocate(MIB)) {
                entry.submit(new Deep(Map.of("a", List.of(new Frame(1, one))), new Block[] {two}, null));
                one.put(0, new int[] {11}); // A copy would not show what is written afterwards.
                two.put(0, new int[] {22});
            }
            assertThatThrownBy(() -> assertAllFree(manager)).isInstanceOf(DeadlineException.class);
            store.sendOn();
            assertThat(seen).containsExactly(11, 22);
            assertAllFree(manager);
        }
    }

    @Test
    void blocksDeepInADynamicEventAreKeptUntilCleared() {
        ConnectionManager manager = rig.manager("memory.send=4MiB");
        Format inner = Format.of(Frame.class);
        Format outer = Format.builder()
                .add("frames", Format.Type.listOf(Format.Type.recordOf(inner)))
                .build();
        try (var graph = new Graph()) {
            Entry<DynamicEvent> entry = graph.entry("entry");
            Store<DynamicEvent> store = entry.to(graph.store("store", 4));
            store.to(graph.terminal("none", event -> {}));
            graph.start();
            try (Block block = manager.allocate(MIB)) {
                entry.submit(DynamicEvent.of(outer, List.of(DynamicEvent.of(inner, 1, block))));
            }
            assertThatThrownBy(() -> assertAllFree(manager)).isInstanceOf(DeadlineException.class);
            store.clear();
            assertAllFree(manager);
        }
    }

    @Test
    void madeTakenAndAbandonedBlocksAreAllFreed() {
        ConnectionManager manager = rig.manager("memory.send=4MiB");
        var graph = new Graph();
        Entry<Integer> entry = graph.entry("entry");
        MultiInput<Frame> pairs = graph.multiInput("pairs");
        Inlet<Frame> frames = pairs.inlet("frames", 2);
        entry.to(graph.transform("make", number -> new Frame(number, manager.allocate(MIB, Duration.ZERO))))
                .to(frames);
        pairs.onChange(() -> {
            if (frames.size() == 2) {
                pairs.emit(frames.take());
            }
        });
        pairs.to(graph.terminal("refuse", frame -> {
            throw new Exception("length " + frame.pixels().buffers()[0].remaining());
        }));
        graph.start();
        entry.submit(0);
        for (int i = 0; i < 20; i++) {
            assertThatThrownBy(() -> entry.submit(1)).hasMessageContaining("length " + MIB);
        }
        assertThatThrownBy(graph::close).hasMessageContaining("still held 1 events");
        assertAllFree(manager);
    }
}
