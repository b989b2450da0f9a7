package io.tidegate.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;

/** The hexadecimal strings are what checkpoints hold. A new layout gets a new version, and these must still be read. */
class StoredStateTest {
    private static final HexFormat HEX = HexFormat.of();
    private static final PublisherSplit SPLIT = new PublisherSplit("s", 0x1234, true, "h:1", "n", "3", 2, 7, 5, false);
    private static final String SPLIT_BYTES = "000173" + "0000000000001234" + "01" + "0003683a31" + "00016e" + "000133"
            + "0000000000000002" + "0000000000000007" + "0000000000000005" + "00";
    private static final String ONE_INT_CALLED_N = "0000000a" + "01000000" + "010000006e" + "05";

    record Count(int n) {}

    record Wider(long n, String unit) {}

    record Line(BigDecimal price, Optional<Duration> delay) {}

    record Order(Instant at, List<Line> lines, Map<String, UUID> tags, double[] weights) {}

    private static <T> TypeSerializer<T> serializerOf(Class<T> type) {
        return TidegateTypes.of(type).createSerializer(null);
    }

    private static <T> String write(TypeSerializer<T> serializer, T value) throws IOException {
        var out = new DataOutputSerializer(16);
        serializer.serialize(value, out);
        var copy = new DataOutputSerializer(16);
        serializer.copy(new DataInputDeserializer(out.getCopyOfBuffer()), copy);
        return HEX.formatHex(copy.getCopyOfBuffer());
    }

    private static DataInputView input(String hex) {
        return new DataInputDeserializer(HEX.parseHex(hex));
    }

    private static <S> void assertPinned(SimpleVersionedSerializer<S> serializer, S state, String hex)
            throws IOException {
        assertThat(serializer.getVersion()).isEqualTo(1);
        assertThat(HEX.formatHex(serializer.serialize(state))).isEqualTo(hex);
        assertThat(serializer.deserialize(1, HEX.parseHex(hex))).isEqualTo(state);
        assertThatThrownBy(() -> serializer.deserialize(2, HEX.parseHex(hex))).hasMessageContaining("version 2");
    }

    @Test
    void aSinksTextKeepsItsLayout() throws IOException {
        assertPinned(new StreamNameSerializer(), "é1", "c3a931");
    }

    @Test
    void splitsAndTheEnumeratorKeepTheirLayouts() throws IOException {
        assertPinned(new StateSerializer.OfSplit(), SPLIT, SPLIT_BYTES);
        assertPinned(
                new StateSerializer.OfEnumerator(),
                new EnumeratorState("n", Map.of("a", "c"), Set.of("a"), List.of(SPLIT), true),
                "00016e" + "00000001" + "000161" + "000163" + "01" + "00000001" + SPLIT_BYTES + "01");
        assertThat(SPLIT.splitId()).isEqualTo("s@1234");
    }

    @Test
    void eventsKeepTheirLayouts() throws IOException {
        String seven = "00000004" + "07000000";
        DynamicEvent dynamic = DynamicEvent.of(Format.of(Count.class), 7);

        assertThat(write(serializerOf(Count.class), new Count(7))).isEqualTo(seven);
        assertThat(write(serializerOf(Count.class), null)).isEqualTo("ffffffff");
        assertThat(write(serializerOf(DynamicEvent.class), dynamic)).isEqualTo(seven + ONE_INT_CALLED_N);
        assertThat(serializerOf(DynamicEvent.class).deserialize(input(seven + ONE_INT_CALLED_N)))
                .isEqualTo(dynamic);
    }

    @Test
    void stateThatAnOlderClassWroteIsMigrated() throws IOException {
        var out = new DataOutputSerializer(16);
        out.writeUTF("io.tidegate.flink.EventSerializerSnapshot");
        out.writeInt(1);
        out.writeUTF(Wider.class.getName());
        out.write(HEX.parseHex(ONE_INT_CALLED_N));
        TypeSerializerSnapshot<Wider> stored = TypeSerializerSnapshot.readVersionedSnapshot(
                new DataInputDeserializer(out.getCopyOfBuffer()), getClass().getClassLoader());
        TypeSerializerSnapshot<Wider> now = serializerOf(Wider.class).snapshotConfiguration();
        var again = new DataOutputSerializer(16);
        TypeSerializerSnapshot.writeVersionedSnapshot(again, stored);

        assertThat(again.getCopyOfBuffer()).isEqualTo(out.getCopyOfBuffer());
        assertThat(now.resolveSchemaCompatibility(now).isCompatibleAsIs()).isTrue();
        assertThat(now.resolveSchemaCompatibility(stored).isCompatibleAfterMigration())
                .isTrue();
        assertThat(stored.restoreSerializer().deserialize(input("0000000407000000")))
                .isEqualTo(new Wider(7, null));
        // Until the state is used again, Flink writes it with the restored serializer, under the old snapshot.
        String rewritten = write(stored.restoreSerializer(), new Wider(7, "kg"));
        assertThat(rewritten).startsWith("fffffffe");
        assertThat(stored.restoreSerializer().deserialize(input(rewritten))).isEqualTo(new Wider(7, "kg"));
    }

    @Test
    void aNestedRecordIsSerializedAndCopiedWhole() throws Exception {
        var order = new Order(
                Instant.ofEpochSecond(1, 2),
                List.of(new Line(new BigDecimal("1.50"), Optional.of(Duration.ofDays(1)))),
                Map.of("id", new UUID(3, 4)),
                new double[] {0.5});
        TypeSerializer<Order> serializer = InstantiationUtil.clone(serializerOf(Order.class));

        assertThat(serializer.deserialize(input(write(serializer, order))))
                .usingRecursiveComparison()
                .isEqualTo(order);
        assertThat(serializer.copy(order).weights()).isEqualTo(order.weights()).isNotSameAs(order.weights());
    }
}
