package io.tidegate.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Block;
import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.FormatException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MalformedTest {
    private record Last(long last) {}

    private static void assertMalformed(Format format, Class<?> as, String hex, String message) {
        ByteBuffer in = Wire.buffer(HexFormat.of().parseHex(hex));
        assertThatThrownBy(() -> Codecs.decoder(format, as).decode(in, 0, in.limit(), List.of()))
                .isInstanceOf(MalformedException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @ValueSource(classes = {Everything.class, Last.class, DynamicEvent.class})
    void everyWrongLengthIsRefusedAndTheDecoderStillWorks(Class<?> as) {
        List<Block> blocks = new ArrayList<>();
        byte[] good = Wire.bytes(Everything.sample(), blocks);
        ByteBuffer in = Wire.buffer(Arrays.copyOf(good, good.length + 1));
        Decoder<?> decoder = Codecs.decoder(Format.of(Everything.class), as);
        for (int end = 0; end <= in.limit(); end++) {
            int wrong = end;
            if (end != good.length) {
                assertThatThrownBy(() -> decoder.decode(in, 0, wrong, blocks)).isInstanceOf(MalformedException.class);
            }
        }
        assertThat(decoder.decode(in, 0, good.length, blocks)).isInstanceOf(as);
    }

    @ParameterizedTest
    @ValueSource(classes = {Everything.class, Last.class, DynamicEvent.class})
    void damageToAnEventOrItsFormatGivesOnlyTheDeclaredExceptions(Class<?> as) {
        var json = DynamicEvent.fromJson("{\"points\":[{\"x\":1,\"z\":[1e999,true]},{\"y\":2},null],\"last\":1}");
        var random = new Random(1);
        int malformed = 0;
        for (Object event : List.of(Everything.sample(), json)) {
            List<Block> blocks = new ArrayList<>();
            byte[] good = Wire.bytes(event, blocks);
            byte[] format = Codecs.toBytes(Wire.encoder(event).formatOf(event));
            for (int i = 0; i < 3000; i++) {
                ByteBuffer in = Wire.buffer(good);
                ByteBuffer described = Wire.buffer(format);
                ByteBuffer damaged = i % 10 == 0 ? described : in;
                damaged.put(random.nextInt(damaged.limit()), (byte) random.nextInt(i % 3 == 0 ? 256 : 9));
                try {
                    Codecs.decoder(Codecs.readFormat(described, 0, format.length), as)
                            .decode(in, 0, good.length, blocks);
                } catch (MalformedException e) {
                    malformed++;
                } catch (FormatException e) {
                    assertThat(e).hasNoCause();
                }
            }
        }
        assertThat(malformed).isGreaterThan(1000);
    }

    @Test
    void countsAreCheckedEvenForEmptyElements() {
        record Empty() {}
        record Many(Empty[] all) {}
        record Longs(long[] all) {}
        assertMalformed(Format.of(Many.class), Many.class, "ffffff7f01", "count of 2147483647");
        assertMalformed(Format.of(Longs.class), Longs.class, "00000020", "count of 536870912");
        assertMalformed(Format.of(Longs.class), Longs.class, "feffffff", "count of -2");
    }

    @Test
    void aBlockIndexMustExist() {
        record Holder(Block block) {}
        assertMalformed(Format.of(Holder.class), Holder.class, "00000000", "block 0 of an event with 0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"c0804141", "80414141", "414141e2", "f4908080", "f8888080", "ff414141", "c3414141"})
    void invalidUtf8IsRefused(String hex) {
        record Line(String text) {}
        assertMalformed(Format.of(Line.class), Line.class, "04000000" + hex, "not UTF-8");
    }

    @Test
    void endlessNestingIsRefused() {
        Format format = DynamicEvent.fromJson("{\"a\":null,\"last\":1}").format();
        assertMalformed(format, DynamicEvent.class, "0501000000".repeat(50_000), "levels deep");
        assertMalformed(format, Last.class, "0501000000".repeat(50_000), "levels deep");
        ByteBuffer lists = Wire.buffer(HexFormat.of().parseHex("010000000100000061" + "8e".repeat(50_000)));
        assertThatThrownBy(() -> Codecs.readFormat(lists, 0, lists.limit()))
                .isInstanceOf(MalformedException.class)
                .hasMessageContaining("levels deep");
    }
}
