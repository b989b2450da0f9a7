package io.tidegate.benchmarks.peers;

import io.tidegate.benchmarks.trial.Rendezvous;
import io.tidegate.benchmarks.trial.Tick;
import io.tidegate.benchmarks.trial.Trial;
import io.tidegate.benchmarks.trial.Work;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.Set;
import org.zeromq.SocketType;
import org.zeromq.ZContext;
import org.zeromq.ZMQ;

/**
 * JeroMQ over TCP, DEALER to DEALER with one I/O thread. Mode {@code tuned} differs from {@code defaults} in high-water
 * marks of 100,000 and in keeping every message on the heap.
 */
public final class JeroMq extends Peer {
    private static final int HIGH_WATER_MARK = 100_000;

    public JeroMq() {
        super(Map.of("defaults", Set.of(Work.STREAM), "tuned", Set.of(Work.STREAM)));
    }

    @Override
    void far(Trial trial) throws Exception {
        try (var context = new ZContext()) {
            ZMQ.Socket socket = open(trial, context);
            socket.bind("tcp://127.0.0.1:*");
            Rendezvous.tell(trial, ADDRESS, socket.getLastEndpoint());
            new DealerLink(socket).serve(trial);
        }
    }

    @Override
    Map<String, Double> near(Trial trial) throws Exception {
        try (var context = new ZContext()) {
            ZMQ.Socket socket = open(trial, context);
            socket.connect(Rendezvous.await(trial, ADDRESS));
            Map<String, Double> figures = new DealerLink(socket).drive(trial);
            // Closing would otherwise drop the last mark.
            context.setLinger((int) Trial.PATIENCE.toMillis());
            return figures;
        }
    }

    private static ZMQ.Socket open(Trial trial, ZContext context) {
        ZMQ.Socket socket = context.createSocket(SocketType.DEALER);
        if (trial.mode().equals("tuned")) {
            socket.setHWM(HIGH_WATER_MARK);
            socket.setMsgAllocationHeapThreshold(0);
        }
        return socket;
    }

    private static final class DealerLink extends Link {
        private final ZMQ.Socket socket;

        DealerLink(ZMQ.Socket socket) {
            this.socket = socket;
        }

        @Override
        void sendTick(long number) throws IOException {
            byte[] tick = new byte[Tick.BYTES];
            Messages.putTick(words(tick), 0, number);
            send(tick);
        }

        @Override
        void sendPayload(ByteBuffer payload) {
            throw new UnsupportedOperationException("JeroMQ is measured with ticks alone");
        }

        @Override
        void sendMark(long mark) throws IOException {
            byte[] message = new byte[Messages.MARK_BYTES];
            words(message).putLong(mark);
            send(message);
        }

        @Override
        void receive() throws IOException {
            byte[] message = socket.recv();
            if (message == null) {
                throw new IOException("JeroMQ cannot receive: error " + socket.errno());
            }
            if (message.length == Messages.MARK_BYTES) {
                onMark(words(message).getLong());
            } else {
                Messages.checkLength(message.length, Tick.BYTES);
                Messages.checkTick(words(message), 0, next());
            }
        }

        /** The socket keeps the array, and does not copy it. */
        private void send(byte[] message) throws IOException {
            if (!socket.send(message)) {
                throw new IOException("JeroMQ cannot send: error " + socket.errno());
            }
        }

        private static ByteBuffer words(byte[] message) {
            return ByteBuffer.wrap(message).order(ByteOrder.LITTLE_ENDIAN);
        }
    }
}
