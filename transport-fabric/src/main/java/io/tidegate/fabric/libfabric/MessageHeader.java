package io.tidegate.fabric.libfabric;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * The 16 little-endian bytes that begin each message: the tag (64 bits), the message's number in its lane (32), the
 * receiver's index for the lane (31), and whether the frame goes on in the next message (1).
 */
final class MessageHeader {
    static final int BYTES = 16;

    private static final int NUMBER = 8;
    private static final int LANE = 12;
    private static final int CONTINUED = 1 << 31;

    private MessageHeader() {}

    /** Derives the tag of one direction. Anyone can send to an RDM endpoint, but only the peer knows this. */
    static long tag(byte[] secret, boolean fromDialler) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(secret, "HmacSHA256"));
            String label = fromDialler ? "libfabric dialler" : "libfabric listener";
            return ByteBuffer.wrap(mac.doFinal(label.getBytes(StandardCharsets.US_ASCII)))
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .getLong();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM has no HmacSHA256", e);
        }
    }

    static void write(ByteBuffer buffer, int at, long tag, int number, int lane, boolean continued) {
        buffer.putLong(at, tag).putInt(at + NUMBER, number).putInt(at + LANE, continued ? lane | CONTINUED : lane);
    }

    static long tag(ByteBuffer buffer, int at) {
        return buffer.getLong(at);
    }

    static int number(ByteBuffer buffer, int at) {
        return buffer.getInt(at + NUMBER);
    }

    static int lane(ByteBuffer buffer, int at) {
        return buffer.getInt(at + LANE) & ~CONTINUED;
    }

    static boolean continued(ByteBuffer buffer, int at) {
        return (buffer.getInt(at + LANE) & CONTINUED) != 0;
    }
}
