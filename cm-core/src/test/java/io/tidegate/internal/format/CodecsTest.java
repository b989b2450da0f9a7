package io.tidegate.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.tidegate.Block;
import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.FormatException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class CodecsTest {
    private record Eight(long a, long b, long c, long d, long e, long f, long g, long h) {}

    private static void assertSameValues(Object actual, Object expected) {
        assertThat(actual)
                .usingRecursiveComparison()
                .withEqualsForType((a, b) -> a == b, Block.class)
                .isEqualTo(expected);
    }

    @Test
    void everyTypeSurvivesAsARecordAndThroughADynamicEvent() {
        Everything event = Everything.sample();
        assertSameValues(Wire.send(event, Everything.class), event);
        DynamicEvent dynamic = Wire.send(event, DynamicEvent.class);
        assertThat(dynamic.get("colour")).isEqualTo("GREEN");
        assertThat(Wire.bytes(dynamic, new ArrayList<>())).isEqualTo(Wire.bytes(event, new ArrayList<>()));
    }

    @Test
    void everyReferenceMayBeNull() {
        var event = new Everything(
                false, (byte) 0, (short) 0, 'a', null, 0, 0, 0, 0, null, null, null, null, null, null, null, null, null,
                1);
        assertThat(Wire.send(event, Everything.class)).isEqualTo(event);
        assertThat(Wire.send(Wire.send(event, DynamicEvent.class), Everything.class))
                .isEqualTo(event);
    }

    @Test
    void theBytesAreThoseOfTheDocumentedExample() {
        record Sample(String id, Integer n, short[] xs) {}
        HexFormat hex = HexFormat.of();
        assertThat(hex.formatHex(Codecs.toBytes(Format.of(Sample.class))))
                .isEqualTo("03000000" + "02000000696489" + "010000006e85" + "0200000078738e03");
        assertThat(hex.formatHex(Wire.bytes(new Sample("t1", 7, new short[] {1, 2}), List.of())))
                .isEqualTo("020000007431" + "0107000000" + "0200000001000200");
    }

    @Test
    void primitivesHaveNoOverhead() {
        record Empty() {}
        var event = new Eight(1, 2, 3, 4, 5, 6, 7, 8);
        assertThat(Wire.bytes(event, List.of())).hasSize(64);
        assertThat(Wire.send(event, Eight.class)).isEqualTo(event);
        assertThat(Wire.bytes(new Empty(), List.of())).isEmpty();
        assertThat(Wire.send(new Empty(), Empty.class)).isEqualTo(new Empty());
    }

    @Test
    void anEventThatDoesNotFitWritesNothingPastTheLimit() {
        Everything event = Everything.sample();
        Encoder<Everything> encoder = Codecs.encoder(Everything.class);
        int size = (int) encoder.sizeOf(event);
        byte[] fence = new byte[size];
        Arrays.fill(fence, (byte) 0x5A);
        for (int limit = 0; limit < size; limit++) {
            ByteBuffer out = Wire.buffer(fence);
            assertThat(encoder.encode(event, out, 0, limit, new ArrayList<>())).isEqualTo(-1);
            assertThat(out.slice(limit, size - limit)).isEqualTo(ByteBuffer.wrap(fence, limit, size - limit));
        }
    }

    @Test
    void sizesBeyondTwoGibibytesAreExact() {
        record Rows(List<long[]> rows) {}
        var event = new Rows(Collections.nCopies(5000, new long[1 << 17]));
        Encoder<Rows> encoder = Codecs.encoder(Rows.class);
        assertThat(encoder.sizeOf(event)).isEqualTo(4 + 5000 * (4 + (1L << 20)));
        assertThat(encoder.encode(event, Wire.buffer(new byte[64]), 0, 64, List.of()))
                .isEqualTo(-1);
    }

    @Test
    void longArraysAndStringsCrossInPieces() {
        record Large(LinkedListHolder holder, String ascii, String other, double... values) {}
        var event = new Large(
                new LinkedListHolder(new LinkedList<>(List.of(1, 2))),
                "abcdefg".repeat(20_000),
                "\udc00é\ud83d\ude00\0\ud800".repeat(20_000),
                new Random(1).doubles(10_001).toArray());
        assertSameValues(Wire.send(event, Large.class), event);
    }

    private record LinkedListHolder(List<Integer> numbers) {}

    @Test
    void blocksTravelAsIndexes() {
        record Blocks(Block none, List<Block> some) {}
        record Deep(Map<String, Blocks> blocks) {}
        var event = new Blocks(null, List.of(Wire.block(), Wire.block()));
        List<Block> blocks = new ArrayList<>();
        assertThat(Wire.bytes(event, blocks)).hasSize(16);
        assertThat(blocks).isEqualTo(event.some());
        assertThat(Wire.send(event, Blocks.class)).isEqualTo(event);
        assertThat(Codecs.holdsBlocks(Format.of(Deep.class))).isTrue();
        assertThat(Codecs.holdsBlocks(Format.of(Eight.class))).isFalse();
    }

    @Test
    void encodingMakesNoGarbage() {
        var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        ByteBuffer out = Wire.buffer(new byte[1024]);
        List<Block> blocks = new ArrayList<>();
        for (Object event :
                List.of(Everything.sample(), DynamicEvent.fromJson("{\"a\":[1,\"é\"],\"b\":{\"c\":[2]}}"))) {
            Encoder<Object> encoder = Wire.encoder(event);
            long least = Long.MAX_VALUE;
            // The first rounds link method handles, and the JIT may allocate in any one of them.
            for (int round = 0; round < 10; round++) {
                long before = threads.getCurrentThreadAllocatedBytes();
                for (int i = 0; i < 1000; i++) {
                    blocks.clear();
                    encoder.encode(event, out, 0, 1024, blocks);
                }
                least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
            }
            assertThat(least).isZero();
        }
    }

    @Test
    void compiledCodeIsSharedAndOldReadersAreForgotten() {
        record One(long a) {}
        Compiled compiled = Compiled.of(One.class);
        Format own = Format.of(One.class);
        ValueReader first = compiled.reader(own);
        assertThat(Compiled.of(One.class).writer()).isSameAs(compiled.writer());
        assertThat(compiled.reader(DynamicEvent.fromJson("{\"a\":1}").format())).isSameAs(first);
        for (int i = 0; i < 128; i++) {
            compiled.reader(DynamicEvent.fromJson("{\"a\":1,\"k" + i + "\":2}").format());
        }
        assertThat(compiled.reader(own)).isNotSameAs(first);
    }

    @Test
    void aClassThatCannotBeAnEventFailsEarly() {
        record Bad(Object anything) {}
        assertThatThrownBy(() -> Codecs.check(Long.class))
                .isInstanceOf(FormatException.class)
                .hasMessageContaining("java.lang.Long cannot be an event type");
        assertThatThrownBy(() -> Codecs.check(Bad.class)).hasMessageContaining("Bad.anything");
    }
}
