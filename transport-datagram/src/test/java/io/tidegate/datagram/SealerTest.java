package io.tidegate.datagram;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SealerTest {
    private static final byte[] SECRET = Sealer.derive(new byte[] {1}, "test");
    private static final String TEXT = "the launch code";

    @ParameterizedTest
    @ValueSource(longs = {0, 9_000_000})
    void aDatagramOpensOnlyUnchangedAndWithItsKey(long number) {
        byte[] sealed = seal(number);
        var receiver = new Sealer(SECRET);

        for (int bit = 0; bit < 8 * sealed.length; bit++) {
            ByteBuffer changed = copy(sealed);
            changed.put(bit / 8, (byte) (sealed[bit / 8] ^ (1 << (bit % 8))));
            assertThat(receiver.open(changed)).as("bit %d", bit).isEqualTo(-1);
        }
        for (int length = 0; length < sealed.length; length++) {
            assertThat(receiver.open(copy(sealed).limit(length))).isEqualTo(-1);
        }
        assertThat(new Sealer(Sealer.derive(SECRET, "other")).open(copy(sealed)))
                .isEqualTo(-1);
        ByteBuffer whole = copy(sealed);
        assertThat(receiver.open(whole)).isEqualTo(number);
        assertThat(US_ASCII.decode(whole).toString()).isEqualTo(TEXT);
        assertThat(new String(sealed, US_ASCII)).doesNotContain(TEXT);
    }

    private static byte[] seal(long number) {
        ByteBuffer datagram = copy(new byte[100]).position(Sealer.NUMBER_BYTES).put(TEXT.getBytes(US_ASCII));
        new Sealer(SECRET).seal(datagram, number);
        return Arrays.copyOf(datagram.array(), datagram.limit());
    }

    private static ByteBuffer copy(byte[] bytes) {
        return ByteBuffer.wrap(bytes.clone()).order(ByteOrder.LITTLE_ENDIAN);
    }
}
