package io.tidegate.internal.handshake;

/** The key that both ends prove, and where it came from. Immutable. */
final class SharedKey {
    static final SharedKey NONE = new SharedKey(new byte[0], "auth=none");

    private final byte[] bytes;
    private final String source;

    SharedKey(byte[] bytes, String source) {
        this.bytes = bytes.clone();
        this.source = source;
    }

    boolean isSet() {
        return bytes.length > 0;
    }

    String source() {
        return source;
    }

    byte[] sign(byte[]... parts) {
        return Crypto.hmac(bytes, parts);
    }
}
