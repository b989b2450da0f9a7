package io.tidegate.socket;

import io.tidegate.spi.Body;
import io.tidegate.spi.Segment;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that the peer has granted and that are still to be sent, cut into DATA frames. Thread-safe: grants come
 * from the loop without the write lock, and frames are taken under it.
 */
final class Grants {
    /** Long enough to hide the cost of a system call; short enough for other frames to pass every 100 µs or so. */
    static final int LONGEST_PIECE = 512 << 10;

    static final int MOST_VIEWS = 32;

    /** Bodies up to this size go one after another; a longer one takes turns, so that it holds up no other channel. */
    private static final int TURN = 4 << 20;

    private final Deque<Account> waiting = new ArrayDeque<>();
    private long sentThisTurn;

    /** How far one body has been granted and sent. Guarded by the lock of its {@link Grants}. */
    static final class Account {
        final long id;
        private final Body body;
        private long granted;
        private long sent;

        Account(long id, Body body) {
            this.id = id;
            this.body = body;
        }
    }

    /** The contents of one DATA frame: views of the body's own memory. */
    record Piece(long id, long offset, int length, List<ByteBuffer> views) {}

    synchronized void add(Account account, long offset, long length) throws ProtocolException {
        if (offset != account.granted || length <= 0 || length > account.body.length() - offset) {
            throw BulkFrames.violation("a grant of " + length + " bytes at " + offset + ", after " + account.granted
                    + " of a body of " + account.body.length());
        }
        if (account.sent == account.granted) {
            waiting.addLast(account);
        }
        account.granted += length;
    }

    /** No further piece of this body is cut. */
    synchronized void revoke(Account account) {
        if (account.sent < account.granted) {
            waiting.remove(account);
            account.granted = account.sent;
        }
    }

    synchronized long unsent(Account account) {
        return account.body.length() - account.sent;
    }

    synchronized boolean isEmpty() {
        return waiting.isEmpty();
    }

    /** {@return the next frame's worth, which now counts as sent; or null if nothing is granted} */
    synchronized @Nullable Piece next() {
        Account account = waiting.peekFirst();
        if (account == null) {
            return null;
        }
        long offset = account.sent;
        long end = Math.min(account.granted, offset + LONGEST_PIECE);
        List<ByteBuffer> views = new ArrayList<>();
        while (account.sent < end && views.size() < MOST_VIEWS) {
            Segment run = account.body.run(account.sent, end - account.sent);
            views.add(run.view());
            account.sent += run.length();
        }
        int length = (int) (account.sent - offset);
        sentThisTurn += length;
        if (account.sent == account.granted || sentThisTurn >= TURN) {
            sentThisTurn = 0;
            waiting.removeFirst();
            if (account.sent < account.granted) {
                waiting.addLast(account);
            }
        }
        return new Piece(account.id, offset, length, views);
    }
}
