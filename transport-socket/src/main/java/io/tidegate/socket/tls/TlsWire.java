package io.tidegate.socket.tls;

import io.tidegate.spi.Wire;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.security.cert.CertificateEncodingException;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * TLS on another wire. One thread owns it until {@link #finishConnect} has done the handshake; then one may read while
 * another writes. Reading is guarded by the reader's monitor, which is taken before the writer's.
 */
final class TlsWire implements Wire {
    private static final byte ALERT = 21;
    private static final byte HANDSHAKE = 22;

    /** A fatal {@code unexpected_message}, by which a plain dialler can tell that this end uses TLS. */
    private static final byte[] NOT_TLS = {ALERT, 3, 3, 0, 2, 2, 10};

    /** Records that hold no plain text must not keep the calling thread for ever. */
    private static final int FILLS_PER_CALL = 16;

    private final Wire socket;
    private final SSLEngine engine;
    private final Causes causes;
    private final boolean unverified;
    private final TlsRecordReader reader;
    private final TlsRecordWriter writer;
    private final ByteBuffer noRoom = ByteBuffer.allocate(0);

    private boolean connected;
    private boolean heard;
    private volatile boolean established;

    /** Whether plain text has arrived, which shows that the peer has accepted this end's certificate. */
    private boolean accepted;

    private boolean ended;
    private @Nullable SSLException failure;

    /** With {@code unverified}, nothing but the proof of the key vouches for the listener's certificate. */
    TlsWire(Wire socket, SSLEngine engine, Causes causes, boolean unverified) {
        engine.setEnabledProtocols(new String[] {"TLSv1.3"});
        this.unverified = unverified;
        this.socket = socket;
        this.engine = engine;
        this.causes = causes;
        reader = new TlsRecordReader(socket, engine);
        writer = new TlsRecordWriter(socket, engine);
    }

    @Override
    public SelectableChannel channel() {
        return socket.channel();
    }

    @Override
    public boolean finishConnect() throws IOException {
        if (!connected) {
            if (!socket.finishConnect()) {
                return false;
            }
            connected = true;
            try {
                engine.beginHandshake();
            } catch (SSLException e) {
                throw fail(e);
            }
        }
        if (!established) {
            synchronized (reader) {
                established = shakeHands();
            }
        }
        return established;
    }

    @Override
    public int connectInterest() {
        if (!connected) {
            return socket.connectInterest();
        }
        return writer.hasUnsent() ? SelectionKey.OP_WRITE : SelectionKey.OP_READ;
    }

    /** Once it has something to return it leaves the socket alone, so that {@link #hasUnread} soon turns false. */
    @Override
    public int read(ByteBuffer target) throws IOException {
        synchronized (reader) {
            int start = target.position();
            int fills = 0;
            while (target.hasRemaining()) {
                if (reader.hasPlainText()) {
                    reader.movePlainText(target);
                } else if (ended || failure != null) {
                    break;
                } else if (reader.hasRecord()) {
                    open(target);
                } else if (target.position() > start || fills++ == FILLS_PER_CALL || !fill()) {
                    break;
                }
            }
            int count = target.position() - start;
            if (count > 0 || reader.hasPlainText()) {
                return count;
            }
            if (failure != null) {
                throw failure;
            }
            return ended ? -1 : 0;
        }
    }

    @Override
    public boolean hasUnread() {
        synchronized (reader) {
            return reader.hasPlainText() || reader.hasRecord() || ended || failure != null;
        }
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
        return (int) write(new ByteBuffer[] {source}, 1);
    }

    @Override
    public long write(ByteBuffer[] sources, int count) throws IOException {
        if (!established) {
            throw new IllegalStateException("the TLS handshake is not done");
        }
        try {
            return writer.write(sources, count);
        } catch (IOException e) {
            throw whyBroken(e);
        }
    }

    @Override
    public boolean flush() throws IOException {
        try {
            return writer.flush();
        } catch (IOException e) {
            throw whyBroken(e);
        }
    }

    @Override
    public Wire encrypt(boolean dialler) {
        return this;
    }

    /** Returns the listener's certificate. */
    @Override
    public byte[] binding() throws IOException {
        if (!unverified) {
            return new byte[0];
        }
        SSLSession session = engine.getSession();
        try {
            return (engine.getUseClientMode() ? session.getPeerCertificates() : session.getLocalCertificates())
                    [0].getEncoded();
        } catch (CertificateEncodingException e) {
            throw new SSLException("the listener's certificate is malformed", e);
        }
    }

    @Override
    public String localAddress() {
        return socket.localAddress();
    }

    @Override
    public String peerAddress() {
        return socket.peerAddress();
    }

    @Override
    public void close() throws IOException {
        try (socket) {
            if (established) {
                engine.closeOutbound();
                sayLastWords();
            }
        }
    }

    private boolean shakeHands() throws IOException {
        int fills = 0;
        while (true) {
            serveEngine();
            if (failure != null) {
                throw failure;
            }
            if (ended) {
                throw new EOFException("the other end closed the connection during the TLS handshake");
            }
            boolean done = engine.getHandshakeStatus() == HandshakeStatus.NOT_HANDSHAKING;
            if (!done && reader.hasRecord()) {
                open(noRoom);
            } else if (!flush()) {
                return false;
            } else if (done || fills++ == FILLS_PER_CALL || (!fill() && !ended)) {
                return done;
            }
        }
    }

    private boolean fill() throws IOException {
        int count = reader.fill();
        ended = count < 0;
        if (count > 0 && !heard) {
            heard = true;
            byte first = reader.peek();
            if (first != HANDSHAKE && first != ALERT) {
                failure = causes.notTls(first);
                if (!engine.getUseClientMode()) {
                    refusePlainCaller();
                }
            }
        }
        return count > 0;
    }

    /** A failure is kept, so that the plain text before it is handed over first. */
    private void open(ByteBuffer target) {
        try {
            SSLEngineResult result = reader.open(target);
            accepted |= result.bytesProduced() > 0;
            ended |= result.getStatus() == SSLEngineResult.Status.CLOSED;
            if (established && !ended && result.getHandshakeStatus() != HandshakeStatus.NOT_HANDSHAKING) {
                // The answer to a key update is not urgent: it leaves ahead of the next write.
                serveEngine();
            }
        } catch (SSLException | RuntimeException e) {
            failure = fail(e);
        }
    }

    /** Does what the engine asks for, until it needs to hear from the peer. */
    private void serveEngine() {
        try {
            while (failure == null && !ended) {
                HandshakeStatus status = engine.getHandshakeStatus();
                Runnable task = status == HandshakeStatus.NEED_TASK ? engine.getDelegatedTask() : null;
                if (task != null) {
                    task.run();
                } else if (status == HandshakeStatus.NEED_WRAP) {
                    writer.sealOwn();
                    ended = engine.isOutboundDone();
                } else {
                    return;
                }
            }
        } catch (SSLException | RuntimeException e) {
            failure = fail(e);
        }
    }

    /** A peer that refuses this end says why and hangs up, which a write may notice before any read does. */
    private IOException whyBroken(IOException broken) {
        synchronized (reader) {
            try {
                int fills = 0;
                while (!accepted && !ended && failure == null) {
                    if (reader.hasRecord()) {
                        open(noRoom);
                        serveEngine();
                    } else if (fills++ == FILLS_PER_CALL || !fill()) {
                        break;
                    }
                }
            } catch (IOException alsoBroken) {
                broken.addSuppressed(alsoBroken);
            }
            return failure != null ? failure : broken;
        }
    }

    private SSLException fail(Exception cause) {
        sayLastWords();
        return causes.explain(cause);
    }

    /** Sends the engine's alert, if the peer is still there and has room. */
    private void sayLastWords() {
        try {
            writer.sealOwn();
            writer.flush();
        } catch (IOException gone) {
            return;
        }
    }

    private void refusePlainCaller() {
        try {
            socket.write(ByteBuffer.wrap(NOT_TLS));
        } catch (IOException gone) {
            return;
        }
    }
}
