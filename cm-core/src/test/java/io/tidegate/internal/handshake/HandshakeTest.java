package io.tidegate.internal.handshake;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.attr.AttrList;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;

class HandshakeTest {
    private static final byte[] KEY = "secret".getBytes(US_ASCII);
    private static final String RUN = "00112233445566778899aabbccddeeff";
    private static final AttrList MESSAGE = AttrList.parse("type=hello");

    private final Handshake dialler = end(true);
    private final Handshake listener = end(false);

    @Test
    void theBytesAreAsDocumented() throws Exception {
        byte[] near = drain(dialler);
        byte[] far = drain(listener);
        assertThat(near)
                .hasSize(64)
                .startsWith('T', 'I', 'D', 'E', 'G', 'A', 'T', 'E', 2, 0, 2, 0, 1, 1, 0, 0, 0, 0x11);
        feed(dialler, far);
        byte[] proof = drain(dialler);
        assertThat(proof).isEqualTo(jdkMac(KEY, "tidegate dialler proof".getBytes(US_ASCII), near, far));
        dialler.send(MESSAGE);
        byte[] messageKey = jdkMac(KEY, "tidegate dialler messages".getBytes(US_ASCII), near, far);
        byte[] body = MESSAGE.toBytes();
        assertThat(drain(dialler))
                .hasSize(4 + body.length + 32)
                .startsWith(body.length, 0, 0, 0)
                .endsWith(jdkMac(messageKey, new byte[8], body));
    }

    @Test
    void messagesArriveWhenFedByteByByte() throws Exception {
        prove(dialler, listener);
        dialler.send(MESSAGE);
        dialler.send(AttrList.empty());
        assertThat(feed(listener, drain(dialler))).containsExactly(MESSAGE, AttrList.empty());
        assertThat(dialler.secret()).isEqualTo(listener.secret());
    }

    @Test
    void aMessageCannotBeReplayedOrReflected() throws Exception {
        prove(dialler, listener);
        dialler.send(MESSAGE);
        byte[] bytes = drain(dialler);
        feed(listener, bytes);
        assertThatThrownBy(() -> feed(listener, bytes)).hasMessageContaining("altered");
        assertThatThrownBy(() -> feed(dialler, bytes)).hasMessageContaining("altered");
    }

    @Test
    void noChangedByteOfAMessageIsAccepted() throws Exception {
        for (int i = Integer.BYTES; i < Integer.BYTES + MESSAGE.toBytes().length + Crypto.MAC_BYTES; i++) {
            Handshake from = end(true);
            Handshake to = end(false);
            prove(from, to);
            from.send(MESSAGE);
            byte[] bytes = drain(from);
            bytes[i] ^= 1;
            assertThatThrownBy(() -> feed(to, bytes)).hasMessageContaining("altered");
        }
    }

    @Test
    void aProofIsGoodForOneConnectionAndOneRole() throws Exception {
        byte[] greeting = drain(dialler);
        feed(dialler, drain(listener));
        byte[] proof = drain(dialler);
        Handshake later = end(false);
        feed(later, greeting);
        drain(later);
        assertThatThrownBy(() -> feed(later, proof)).hasMessageContaining("different key");
        assertThat(drain(later)).isEqualTo(new byte[32]);
        assertThatThrownBy(() -> feed(dialler, proof)).hasMessageContaining("different key");
    }

    @Test
    void oneEndsWishHoldsTheProofsBackUntilTheWireIsEncryptedAndTheyCoverItsBinding() throws Exception {
        Handshake eager = end(false, true);
        feed(dialler, drain(eager));
        byte[] greeting = drain(dialler);
        feed(eager, greeting);
        assertThat(greeting).hasSize(64);
        assertThat(dialler.awaitsEncryption() && eager.awaitsEncryption()).isTrue();

        dialler.encrypted(new byte[] {1});
        eager.encrypted(new byte[] {2});

        assertThatThrownBy(() -> feed(eager, drain(dialler))).hasMessageContaining("tampered");
    }

    @Test
    void aHugeLengthAllocatesNothing() throws Exception {
        prove(dialler, listener);
        assertThatThrownBy(() -> feed(listener, new byte[] {-1, -1, -1, -1})).hasMessageContaining("4294967295");
    }

    @Test
    void versionsMustOverlap() throws Exception {
        assertThatThrownBy(() -> feed(dialler, new Greeting(1, 1, false, true, false, RUN).encode()))
                .hasMessageContainingAll("version 2", "version 1");
        feed(listener, new Greeting(1, 3, true, true, false, RUN).encode());
        assertThat(listener.step()).contains("proof");
    }

    @Test
    void aSocketConnectedToItselfIsRetried() {
        assertThatThrownBy(() -> feed(dialler, drain(dialler)))
                .isInstanceOfSatisfying(
                        OpenFailure.class, e -> assertThat(e.kind()).isEqualTo(OpenFailure.Kind.PASSING));
    }

    @Test
    void theHmacMatchesTheJdksForEveryKeyLength() throws Exception {
        var random = new Random(1);
        for (int length = 1; length < 140; length++) {
            byte[] key = new byte[length];
            random.nextBytes(key);
            byte[] data = Arrays.copyOf(key, random.nextInt(200));
            assertThat(Crypto.hmac(key, data, key)).isEqualTo(jdkMac(key, data, key));
        }
    }

    private static Handshake end(boolean dialler) {
        return end(dialler, false);
    }

    private static Handshake end(boolean dialler, boolean encrypts) {
        return new Handshake(Greeting.of(dialler, true, encrypts, RUN), new SharedKey(KEY, "a test"), null);
    }

    private static void prove(Handshake dialler, Handshake listener) throws OpenFailure {
        feed(dialler, drain(listener));
        feed(listener, drain(dialler));
        feed(dialler, drain(listener));
        assertThat(dialler.isProved() && listener.isProved()).isTrue();
    }

    private static byte[] drain(Handshake from) {
        ByteBuffer output = from.output();
        byte[] bytes = new byte[output.remaining()];
        output.get(bytes);
        return bytes;
    }

    private static List<AttrList> feed(Handshake to, byte[] bytes) throws OpenFailure {
        List<AttrList> messages = new ArrayList<>();
        for (byte b : bytes) {
            to.input().put(b);
            if (to.advance() == Handshake.Progress.MESSAGE) {
                messages.add(to.message());
            }
        }
        return messages;
    }

    private static byte[] jdkMac(byte[] key, byte[]... parts) throws Exception {
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(key, "HmacSHA256"));
        for (byte[] part : parts) {
            mac.update(part);
        }
        return mac.doFinal();
    }
}
