package io.tidegate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.Proxy;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class EventCodecTest {
    record Sample(String id, Integer n, List<String> tags) {}

    record Later(long n, String unit) {}

    record Step(List<Block> cells) {}

    private final EventCodec<Sample> codec = EventCodec.of(Sample.class);
    private final Sample sample = new Sample("t1", 7, List.of());

    @Test
    void theBytesAreThoseOfTheWireAndAnyFittingTypeReadsThem() {
        byte[] bytes = codec.encode(sample);
        Format format = Format.fromBytes(Format.of(Sample.class).toBytes());

        assertThat(HexFormat.of().formatHex(bytes)).isEqualTo("020000007431" + "0107000000" + "00000000");
        assertThat(codec.sizeOf(sample)).isEqualTo(bytes.length);
        assertThat(codec.decode(format, bytes)).isEqualTo(sample);
        assertThat(EventCodec.of(Later.class).decode(format, bytes)).isEqualTo(new Later(7, null));
        EventCodec<DynamicEvent> dynamic = EventCodec.of(DynamicEvent.class);
        assertThat(dynamic.encode(dynamic.decode(format, bytes))).isEqualTo(bytes);
    }

    @Test
    void damagedBytesAreRefused() {
        assertThatThrownBy(() -> codec.decode(Format.of(Sample.class), new byte[3]))
                .isInstanceOf(FormatException.class)
                .hasMessageContaining("not an event");
        assertThatThrownBy(() -> Format.fromBytes(new byte[] {9}))
                .isInstanceOf(FormatException.class)
                .hasMessageContaining("not a format");
    }

    @Test
    void blocksAreRefused() {
        assertThatThrownBy(() -> EventCodec.of(Step.class)).hasMessageContaining("holds a Block");
        Object block = Proxy.newProxyInstance(
                Block.class.getClassLoader(), new Class<?>[] {Block.class}, (self, method, arguments) -> 0L);
        DynamicEvent event = DynamicEvent.of(Format.of(Step.class), List.of(block));
        assertThatThrownBy(() -> EventCodec.of(DynamicEvent.class).encode(event))
                .hasMessageContaining("holds a Block");
    }
}
