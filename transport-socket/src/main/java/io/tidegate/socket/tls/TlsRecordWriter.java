package io.tidegate.socket.tls;

import io.tidegate.spi.Wire;
import java.io.IOException;
import java.nio.ByteBuffer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLException;

/** Seals records, and keeps those that the socket has not taken. Locked, as the reading thread answers key updates. */
final class TlsRecordWriter {
    private static final int BATCH = 64 << 10;

    /** Far above a batch or a handshake's flight: only a peer that asks for answers and reads none gets here. */
    private static final int MOST_UNSENT = 512 << 10;

    private static final ByteBuffer[] NOTHING = {ByteBuffer.allocate(0)};

    private final Wire socket;
    private final SSLEngine engine;

    /** Unsent cipher text lies before the position. */
    private ByteBuffer unsent = ByteBuffer.allocate(0);

    TlsRecordWriter(Wire socket, SSLEngine engine) {
        this.socket = socket;
        this.engine = engine;
    }

    /** Takes everything, unless the socket fills. */
    synchronized long write(ByteBuffer[] sources, int count) throws IOException {
        long wanted = 0;
        for (int i = 0; i < count; i++) {
            wanted += sources[i].remaining();
        }
        long taken = 0;
        while (flush() && taken < wanted) {
            while (taken < wanted && unsent.position() <= BATCH) {
                SSLEngineResult result = seal(sources, count);
                if (result.getStatus() == SSLEngineResult.Status.CLOSED || result.bytesProduced() == 0) {
                    throw new IOException("the TLS session has ended");
                }
                taken += result.bytesConsumed();
            }
        }
        return taken;
    }

    /** Seals whatever the engine itself has to say: handshake messages, key updates and alerts. */
    synchronized void sealOwn() throws SSLException {
        SSLEngineResult result;
        do {
            result = seal(NOTHING, 1);
        } while (result.bytesProduced() > 0
                && result.getHandshakeStatus() == SSLEngineResult.HandshakeStatus.NEED_WRAP);
    }

    /** Sends what fits, and returns whether that was all. */
    synchronized boolean flush() throws IOException {
        if (unsent.position() > 0) {
            try {
                socket.write(unsent.flip());
            } finally {
                unsent.compact();
            }
        }
        return unsent.position() == 0;
    }

    synchronized boolean hasUnsent() {
        return unsent.position() > 0;
    }

    private SSLEngineResult seal(ByteBuffer[] sources, int count) throws SSLException {
        while (true) {
            SSLEngineResult result = engine.wrap(sources, 0, count, unsent);
            if (result.getStatus() != SSLEngineResult.Status.BUFFER_OVERFLOW) {
                return result;
            }
            if (unsent.capacity() > MOST_UNSENT) {
                throw new SSLException("the other end asks for answers, and does not read them");
            }
            unsent = ByteBuffer.allocate(unsent.capacity() + engine.getSession().getPacketBufferSize())
                    .put(unsent.flip());
        }
    }
}
