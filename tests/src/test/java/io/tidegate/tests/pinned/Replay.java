package io.tidegate.tests.pinned;

import io.tidegate.tests.pinned.Piece.End;
import io.tidegate.tests.pinned.Piece.Kind;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Plays one end of a recording to a real manager, waiting wherever the recorded other end spoke. Only proofs and MACs
 * differ from the recording, because the manager's nonce is new.
 */
final class Replay {
    /** HEARTBEAT, ASK and ACK, whose number depends on timing. */
    private static final Set<Integer> TIMED = Set.of(1, 23, 51);

    private static final int MOST_FRAMES = 1000;

    private Replay() {}

    /** Returns what the manager sent. */
    static List<Piece> play(List<Piece> recording, End played, String key, Socket socket)
            throws IOException, GeneralSecurityException {
        var seals = new Seals(key);
        List<Piece> heard = new ArrayList<>();
        List<Piece> due = new ArrayList<>();
        for (Piece piece : recording) {
            if (piece.from() == played) {
                socket.getOutputStream().write(seals.seal(piece));
            } else if (piece.kind() != Kind.FRAME) {
                seals.verify(Piece.read(piece.from(), piece.kind(), socket.getInputStream()));
            } else if (!TIMED.contains(piece.frameType())) {
                due.add(piece);
                int type = piece.frameType();
                while (frames(heard, piece.from(), type).size()
                        < frames(due, piece.from(), type).size()) {
                    if (heard.size() == MOST_FRAMES) {
                        throw new AssertionError("the manager never sent a frame of type " + type);
                    }
                    heard.add(Piece.read(piece.from(), Kind.FRAME, socket.getInputStream()));
                }
            }
        }
        return heard;
    }

    /** Returns one end's frames of one type, in hex. */
    static List<String> frames(List<Piece> pieces, End from, int type) {
        return pieces.stream()
                .filter(piece -> piece.from() == from && piece.kind() == Kind.FRAME && piece.frameType() == type)
                .map(Piece::unpadded)
                .toList();
    }
}
