package io.tidegate.benchmarks.peers;

import io.tidegate.benchmarks.trial.Rendezvous;
import io.tidegate.benchmarks.trial.Tick;
import io.tidegate.benchmarks.trial.Trial;
import io.tidegate.benchmarks.trial.Work;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.EnumSet;
import java.util.Map;

/**
 * The limit for TCP: a bare socket with direct buffers, busy-polled in mode {@code spin} or else {@code blocking}. A
 * stream leaves in writes of 64 KiB, and a payload is read straight into the buffer where it ends up.
 */
public final class RawSocket extends Peer {
    private static final int BUFFER_BYTES = 64 * 1024;
    private static final int TICK_FRAME_BYTES = Messages.PREFIX_BYTES + Tick.BYTES;

    public RawSocket() {
        super(Map.of("spin", EnumSet.allOf(Work.class), "blocking", EnumSet.allOf(Work.class)));
    }

    @Override
    void far(Trial trial) throws Exception {
        try (var server = ServerSocketChannel.open()) {
            server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            Rendezvous.tell(trial, ADDRESS, Integer.toString(server.socket().getLocalPort()));
            try (SocketChannel socket = server.accept()) {
                new SocketLink(trial, socket).serve(trial);
            }
        }
    }

    @Override
    Map<String, Double> near(Trial trial) throws Exception {
        int port = Integer.parseInt(Rendezvous.await(trial, ADDRESS));
        try (var socket = SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port))) {
            return new SocketLink(trial, socket).drive(trial);
        }
    }

    private static final class SocketLink extends Link {
        private final Trial trial;
        private final SocketChannel socket;
        private final ByteBuffer out = Messages.allocate(BUFFER_BYTES);
        private final ByteBuffer in = Messages.allocate(BUFFER_BYTES).flip();
        private final ByteBuffer body;

        SocketLink(Trial trial, SocketChannel socket) throws IOException {
            this.trial = trial;
            this.socket = socket;
            body = Messages.allocate(trial.bytes());
            socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
            socket.configureBlocking(trial.mode().equals("blocking"));
        }

        @Override
        void sendTick(long number) throws IOException {
            int at = out.position();
            out.putInt(at, Tick.BYTES);
            Messages.putTick(out, at + Messages.PREFIX_BYTES, number);
            out.position(at + TICK_FRAME_BYTES);
            if (trial.work() == Work.ROUND_TRIP || out.remaining() < TICK_FRAME_BYTES) {
                flush();
            }
        }

        @Override
        void sendPayload(ByteBuffer payload) throws IOException {
            ByteBuffer[] frame = {out.putInt(payload.remaining()).flip(), payload};
            while (payload.hasRemaining()) {
                progress(socket.write(frame));
            }
            out.clear();
        }

        @Override
        void sendMark(long mark) throws IOException {
            out.putInt(Messages.MARK_BYTES).putLong(mark);
            flush();
        }

        @Override
        void receive() throws IOException {
            fill(Messages.PREFIX_BYTES);
            int length = in.getInt();
            if (length == Messages.MARK_BYTES) {
                fill(length);
                onMark(in.getLong());
            } else if (trial.work() == Work.BULK) {
                Messages.checkLength(length, trial.bytes());
                receivePayload(length);
            } else {
                Messages.checkLength(length, Tick.BYTES);
                fill(length);
                Messages.checkTick(in, in.position(), next());
                in.position(in.position() + length);
            }
        }

        private void receivePayload(int length) throws IOException {
            int early = Math.min(length, in.remaining());
            body.clear().put(0, in, in.position(), early).position(early);
            in.position(in.position() + early);
            while (body.hasRemaining()) {
                progress(socket.read(body));
            }
            trial.payload().check(body.flip(), next(), length);
        }

        private void fill(int bytes) throws IOException {
            if (in.remaining() < bytes) {
                in.compact();
                while (in.position() < bytes) {
                    progress(socket.read(in));
                }
                in.flip();
            }
        }

        private void flush() throws IOException {
            out.flip();
            while (out.hasRemaining()) {
                progress(socket.write(out));
            }
            out.clear();
        }

        private static void progress(long bytes) throws EOFException {
            if (bytes < 0) {
                throw new EOFException("the other process left before the trial ended");
            }
            if (bytes == 0) {
                Watchdog.check();
            }
        }
    }
}
