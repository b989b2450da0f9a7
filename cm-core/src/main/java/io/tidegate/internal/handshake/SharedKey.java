package io.tidegate.internal.handshake;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The key that both ends prove, and where it came from. Immutable. */
final class SharedKey {
    static final SharedKey NONE = new SharedKey(new byte[0], "auth=none");

    private final byte[] bytes;
    private final String source;
    private final @Nullable SharedKey second;

    SharedKey(byte[] bytes, String source) {
        this(bytes, source, null);
    }

    private SharedKey(byte[] bytes, String source, @Nullable SharedKey second) {
        this.bytes = bytes.clone();
        this.source = source;
        this.second = second;
    }

    /** Returns this key with another that is valid too. */
    SharedKey or(SharedKey other) {
        return new SharedKey(bytes, source, other);
    }

    Optional<SharedKey> second() {
        return Optional.ofNullable(second);
    }

    /** Returns the same two, with the second first. */
    SharedKey swapped() {
        return second == null ? this : second.or(new SharedKey(bytes, source));
    }

    boolean isSet() {
        return bytes.length > 0;
    }

    String source() {
        return second == null ? source : source + " and " + second.source;
    }

    byte[] sign(byte[]... parts) {
        return Crypto.hmac(bytes, parts);
    }
}
