package io.tidegate.internal.handshake;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.tidegate.internal.base.Text;
import io.tidegate.internal.handshake.OpenFailure.Kind;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;

/** The first 64 bytes from each end. Their layout is the same in every version, so that a mismatch can be explained. */
record Greeting(int oldestVersion, int newestVersion, boolean dialler, boolean keyed, boolean encrypts, String run) {
    static final int BYTES = 64;
    static final int RUN_BYTES = 16;

    private static final int VERSION = 2;
    private static final int NONCE_BYTES = 32;
    private static final byte[] MAGIC = "TIDEGATE".getBytes(US_ASCII);

    static Greeting of(boolean dialler, boolean keyed, boolean encrypts, String run) {
        return new Greeting(VERSION, VERSION, dialler, keyed, encrypts, run);
    }

    /** Returns the bytes, with a fresh nonce. */
    byte[] encode() {
        return ByteBuffer.allocate(BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(MAGIC)
                .putShort((short) oldestVersion)
                .putShort((short) newestVersion)
                .put((byte) (dialler ? 1 : 0))
                .put((byte) (keyed ? 1 : 0))
                .put((byte) (encrypts ? 1 : 0))
                .put((byte) 0)
                .put(HexFormat.of().parseHex(run))
                .put(Crypto.random(NONCE_BYTES))
                .array();
    }

    static Greeting decode(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        return new Greeting(
                Short.toUnsignedInt(in.getShort(8)),
                Short.toUnsignedInt(in.getShort(10)),
                in.get(12) != 0,
                in.get(13) != 0,
                in.get(14) != 0,
                HexFormat.of().formatHex(bytes, 16, 16 + RUN_BYTES));
    }

    /** Checks as much as has arrived: a stranger may send a few bytes and then wait. */
    static void checkMagic(byte[] bytes, int length) throws OpenFailure {
        // A TLS record begins with its type, here an alert or a handshake, and then a 3.
        if (length > 0 && (bytes[0] == 21 || bytes[0] == 22) && (length == 1 || bytes[1] == 3)) {
            throw new OpenFailure(
                    Kind.MISDIRECTED,
                    "the other end uses TLS, and this end does not; set tls.* at both ends or at neither");
        }
        int compared = Math.min(length, MAGIC.length);
        if (!Arrays.equals(bytes, 0, compared, MAGIC, 0, compared)) {
            String seen = Text.printable(new String(bytes, 0, Math.min(length, 24), ISO_8859_1));
            throw new OpenFailure(
                    Kind.MISDIRECTED,
                    "the other end is not Tidegate: it sent '" + seen + "' in place of 'TIDEGATE'; check the address");
        }
    }

    boolean sharesVersionWith(Greeting other) {
        return Math.max(oldestVersion, other.oldestVersion) <= Math.min(newestVersion, other.newestVersion);
    }

    String versions() {
        return oldestVersion == newestVersion
                ? "version " + newestVersion
                : "versions " + oldestVersion + " to " + newestVersion;
    }
}
