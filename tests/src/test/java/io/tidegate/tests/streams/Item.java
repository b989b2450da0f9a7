package io.tidegate.tests.streams;

import io.tidegate.Block;
import java.util.Arrays;

/** A numbered event whose bytes follow from its number. Subscribers read every stream as this, with or without a body. */
record Item(long number, byte[] padding, Block body) {
    /** An item of a stream that can hold no block, and so may be encoded straight into the link. */
    record Plain(long number, byte[] padding) {}

    static byte[] bytes(long number, int length) {
        var bytes = new byte[length];
        Arrays.fill(bytes, (byte) (number % 251 + 1));
        return bytes;
    }

    boolean isIntact() {
        var content = new byte[body == null ? 0 : (int) body.length()];
        if (body != null) {
            body.get(0, content);
        }
        return Arrays.equals(padding, bytes(number, padding.length))
                && Arrays.equals(content, bytes(number, content.length));
    }
}
