package io.tidegate.datagram;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.GeneralSecurityException;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * The datagrams of one direction: a number, which is the nonce, and a body under AES-GCM. The body is always encrypted, as the JDK does that faster than it authenticates a clear one. One thread at a time uses it.
 */
@SuppressWarnings("ByteBufferBackingArray") // Datagrams are whole heap buffers, whose arrays the cipher takes fastest.
final class Sealer {
    static final int NUMBER_BYTES = Long.BYTES;
    static final int OVERHEAD = NUMBER_BYTES + 16;

    private static final int TAG_BITS = 128;
    /** So many datagrams share a key, which keeps within the bounds that TLS 1.3 sets for this cipher. */
    private static final int EPOCH_BITS = 23;

    private final byte[] secret;

    private final Cipher cipher;
    private final ByteBuffer nonce = ByteBuffer.allocate(12).order(ByteOrder.LITTLE_ENDIAN);
    private SecretKeySpec key;
    private long epoch;

    Sealer(byte[] secret) {
        this.secret = secret;

        key = keyOf(0);
        try {
            cipher = Cipher.getInstance("AES/GCM/NoPadding");
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this Java runtime lacks AES-GCM", e);
        }
    }

    static byte[] derive(byte[] secret, String label) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(secret, mac.getAlgorithm()));
            return mac.doFinal(label.getBytes(US_ASCII));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this Java runtime lacks HMAC-SHA256", e);
        }
    }

    /** Seals, where it lies, a datagram whose body ends at the buffer's position. The buffer then holds just the datagram. */
    void seal(ByteBuffer datagram, long number) {
        int length = datagram.position() - NUMBER_BYTES;
        byte[] bytes = datagram.putLong(0, number).array();
        try {
            begin(Cipher.ENCRYPT_MODE, number);
            datagram.clear().limit(NUMBER_BYTES + cipher.doFinal(bytes, NUMBER_BYTES, length, bytes, NUMBER_BYTES));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("cannot seal a datagram", e);
        }
    }

    /** Opens a datagram where it lies, and leaves the buffer around its body. Returns its number, or -1 if it is not authentic. */
    long open(ByteBuffer datagram) {
        int end = datagram.limit() - TAG_BITS / Byte.SIZE;
        long number = end < NUMBER_BYTES ? -1 : datagram.getLong(0);
        if (number < 0) {
            return -1;
        }

        byte[] bytes = datagram.array();
        try {
            begin(Cipher.DECRYPT_MODE, number);
            cipher.doFinal(bytes, NUMBER_BYTES, datagram.limit() - NUMBER_BYTES, bytes, NUMBER_BYTES);
        } catch (AEADBadTagException forged) {
            return -1;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("cannot open a datagram", e);
        }
        datagram.limit(end).position(NUMBER_BYTES);
        return number;
    }

    private void begin(int mode, long number) throws GeneralSecurityException {
        if (number >>> EPOCH_BITS != epoch) {
            epoch = number >>> EPOCH_BITS;
            key = keyOf(epoch);
        }
        cipher.init(
                mode,
                key,
                new GCMParameterSpec(TAG_BITS, nonce.putLong(0, number).array()));
    }

    private SecretKeySpec keyOf(long number) {
        return new SecretKeySpec(derive(secret, "epoch " + number), 0, 16, "AES");
    }
}
