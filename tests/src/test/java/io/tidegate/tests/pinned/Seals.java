package io.tidegate.tests.pinned;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.tests.pinned.Piece.End;
import java.security.GeneralSecurityException;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * The proofs and MACs of one handshake, as docs/internals/wire-handshake.md defines them. It must see each piece once,
 * in order.
 */
final class Seals {
    private final byte[] key;
    private final Map<End, byte[]> greetings = new EnumMap<>(End.class);
    private final Map<End, Long> messages = new EnumMap<>(End.class);

    Seals(String key) {
        this.key = key.strip().getBytes(US_ASCII);
    }

    /** Returns the piece's bytes, with the proof or MAC that this handshake's greetings call for. */
    byte[] seal(Piece piece) throws GeneralSecurityException {
        return switch (piece.kind()) {
            case GREETING -> {
                greetings.put(piece.from(), piece.bytes());
                yield piece.bytes();
            }
            case PROOF -> derive(piece.from(), "proof");
            case MESSAGE -> {
                byte[] body = piece.body();
                long count = messages.merge(piece.from(), 1L, Long::sum);
                byte[] number =
                        Piece.buffer(new byte[Long.BYTES]).putLong(count - 1).array();
                byte[] length = Piece.buffer(new byte[Integer.BYTES])
                        .putInt(body.length)
                        .array();
                yield Piece.join(length, body, hmac(derive(piece.from(), "messages"), number, body));
            }
            case FRAME -> piece.bytes();
        };
    }

    void verify(Piece piece) throws GeneralSecurityException {
        assertThat(piece.bytes()).as("the %s's %s", piece.from(), piece.kind()).isEqualTo(seal(piece));
    }

    private byte[] derive(End end, String purpose) throws GeneralSecurityException {
        String label = "tidegate " + end.name().toLowerCase(Locale.ROOT) + " " + purpose;
        return hmac(key, label.getBytes(US_ASCII), greetings.get(End.DIALLER), greetings.get(End.LISTENER));
    }

    private static byte[] hmac(byte[] key, byte[]... parts) throws GeneralSecurityException {
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(key, "HmacSHA256"));
        return mac.doFinal(Piece.join(parts));
    }
}
