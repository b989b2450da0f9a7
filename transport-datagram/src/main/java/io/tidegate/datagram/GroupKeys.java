package io.tidegate.datagram;

/** Hides a group's key on its way over a link, which may not be encrypted. Immutable. */
final class GroupKeys {
    static final int BYTES = 32;

    private final byte[] sends;
    private final byte[] receives;

    GroupKeys(byte[] sends, byte[] receives) {
        this.sends = sends;
        this.receives = receives;
    }

    /** @param serial no other key on this link has it */
    byte[] hide(byte[] key, long serial) {
        return mask(key, sends, serial);
    }

    byte[] reveal(byte[] hidden, long serial) {
        return mask(hidden, receives, serial);
    }

    private static byte[] mask(byte[] key, byte[] secret, long serial) {
        byte[] masked = Sealer.derive(secret, "group " + serial);
        for (int i = 0; i < BYTES; i++) {
            masked[i] ^= key[i];
        }
        return masked;
    }
}
