package io.tidegate.evpath.wire;

import java.util.Arrays;

/** Bob Jenkins' lookup3 hash with both seeds 0, by which EVPath names atoms and formats. */
public final class Lookup3 {
    private static final int BLOCK = 12;
    private static final int[] STIR = {4, 6, 8, 16, 19, 4};
    private static final int[] FINISH = {14, 11, 25, 16, 4, 14, 24};

    private Lookup3() {}

    /** Returns the word {@code c} in the upper half, and {@code b} in the lower. */
    public static long hash(byte[] bytes) {
        int[] words = new int[3];
        Arrays.fill(words, 0xdeadbeef + bytes.length);
        for (int start = 0; start < bytes.length; start += BLOCK) {
            for (int i = 0; i < BLOCK && start + i < bytes.length; i++) {
                words[i / 4] += (bytes[start + i] & 0xff) << (i % 4 * 8);
            }
            if (start + BLOCK < bytes.length) {
                stir(words);
            } else {
                finish(words);
            }
        }
        return (long) words[2] << 32 | Integer.toUnsignedLong(words[1]);
    }

    private static void stir(int[] words) {
        for (int step = 0; step < STIR.length; step++) {
            int x = step % 3;
            int z = (step + 2) % 3;
            words[x] = (words[x] - words[z]) ^ Integer.rotateLeft(words[z], STIR[step]);
            words[z] += words[(step + 1) % 3];
        }
    }

    private static void finish(int[] words) {
        for (int step = 0; step < FINISH.length; step++) {
            int x = (step + 2) % 3;
            int y = (step + 1) % 3;
            words[x] = (words[x] ^ words[y]) - Integer.rotateLeft(words[y], FINISH[step]);
        }
    }
}
