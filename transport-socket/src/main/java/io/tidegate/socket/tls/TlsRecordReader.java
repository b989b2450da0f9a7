package io.tidegate.socket.tls;

import io.tidegate.spi.Wire;
import java.io.IOException;
import java.nio.ByteBuffer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLException;

/** Holds what has arrived, as cipher text and then as plain text. The reading thread owns it. */
final class TlsRecordReader {
    private static final int HEADER = 5;
    private static final int LONGEST_BODY = (16 << 10) + 256;
    private static final int LONGEST_RECORD = HEADER + LONGEST_BODY;
    private static final int LARGEST_BATCH = 4 * LONGEST_RECORD;

    private final Wire socket;
    private final SSLEngine engine;

    /** In both, unread bytes lie between the position and the limit. */
    private ByteBuffer sealed = ByteBuffer.allocate(LONGEST_RECORD).flip();

    private final ByteBuffer plain = ByteBuffer.allocate(LONGEST_BODY).flip();

    TlsRecordReader(Wire socket, SSLEngine engine) {
        this.socket = socket;
        this.engine = engine;
    }

    /** Reads the socket once, and returns the count or -1. There must be no whole record waiting. */
    int fill() throws IOException {
        boolean wasFull = sealed.limit() == sealed.capacity();
        if (wasFull && sealed.capacity() < LARGEST_BATCH) {
            sealed = ByteBuffer.allocate(2 * sealed.capacity()).put(sealed);
        } else {
            sealed.compact();
        }
        try {
            return socket.read(sealed);
        } finally {
            sealed.flip();
        }
    }

    /** {@return the next byte of cipher text, of which there must be some} */
    byte peek() {
        return sealed.get(sealed.position());
    }

    /** {@return whether {@link #open} has something to open, or to refuse} */
    boolean hasRecord() {
        return sealed.remaining() >= HEADER
                && (bodyLength() > LONGEST_BODY || sealed.remaining() >= HEADER + bodyLength());
    }

    boolean hasPlainText() {
        return plain.hasRemaining();
    }

    /** Opens one record, straight into the target if it is sure to fit. There must be no plain text waiting. */
    SSLEngineResult open(ByteBuffer target) throws SSLException {
        if (bodyLength() > LONGEST_BODY) {
            throw new SSLException("a record of " + bodyLength() + " bytes is over the limit of " + LONGEST_BODY);
        }
        SSLEngineResult result;
        if (target.remaining() >= LONGEST_BODY) {
            result = engine.unwrap(sealed, target);
        } else {
            try {
                result = engine.unwrap(sealed, plain.clear());
            } finally {
                plain.flip();
            }
        }
        if (result.getStatus() == SSLEngineResult.Status.BUFFER_OVERFLOW
                || result.getStatus() == SSLEngineResult.Status.BUFFER_UNDERFLOW) {
            throw new SSLException("a record is malformed");
        }
        return result;
    }

    void movePlainText(ByteBuffer target) {
        int count = Math.min(plain.remaining(), target.remaining());
        target.put(plain.array(), plain.position(), count);
        plain.position(plain.position() + count);
    }

    private int bodyLength() {
        return Short.toUnsignedInt(sealed.getShort(sealed.position() + HEADER - Short.BYTES));
    }
}
