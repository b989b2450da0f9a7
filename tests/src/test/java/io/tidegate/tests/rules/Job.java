package io.tidegate.tests.rules;

import io.tidegate.Block;
import java.util.Arrays;

/** A numbered event whose bytes follow from its number. Its body may be null. */
record Job(long number, byte[] array, Block body) {
    static Job of(long number) {
        return new Job(number, new byte[0], null);
    }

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
        return Arrays.equals(array, bytes(number, array.length))
                && Arrays.equals(content, bytes(number, content.length));
    }
}
