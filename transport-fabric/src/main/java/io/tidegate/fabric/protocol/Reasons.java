package io.tidegate.fabric.protocol;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** The text that ends a frame and tells why something failed. It is never empty, and never long. */
final class Reasons {
    private static final int MOST_CHARACTERS = 1000;

    private Reasons() {}

    static byte[] encode(String reason) {
        return tidy(reason).getBytes(StandardCharsets.UTF_8);
    }

    static String decode(ByteBuffer rest) {
        return tidy(StandardCharsets.UTF_8.decode(rest).toString());
    }

    private static String tidy(String reason) {
        return reason.isEmpty()
                ? "no reason was given"
                : reason.substring(0, Math.min(reason.length(), MOST_CHARACTERS));
    }
}
