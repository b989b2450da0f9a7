package io.tidegate.benchmarks.peers;

import io.tidegate.benchmarks.trial.Contender;
import io.tidegate.benchmarks.trial.Meter;
import io.tidegate.benchmarks.trial.Rendezvous;
import io.tidegate.benchmarks.trial.Script;
import io.tidegate.benchmarks.trial.Trial;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Map;

/** The limit for Python: a blocking socket from Java, from which one call fills one array again and again. */
public final class PythonSocket implements Contender {
    @Override
    public void serve(Trial trial) throws Exception {
        try (var receiver = new Script(trial, "receive.py", Map.of(), "socket", trial.bytes())) {
            receiver.finish();
        }
    }

    @Override
    public Map<String, Double> drive(Trial trial) throws Exception {
        int port = Integer.parseInt(Rendezvous.await(trial, "address"));
        var source = new Source(trial);
        try (var socket = SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port))) {
            socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
            return Meter.throughput(trial, new Meter.Flow() {
                @Override
                public void send(long first, long last) throws IOException {
                    for (long number = first; number <= last; number++) {
                        socket.write(ByteBuffer.wrap(new byte[] {1}));
                        socket.write(source.payload(number));
                    }
                }

                @Override
                public void awaitChecked(long last) throws IOException {
                    socket.write(ByteBuffer.allocate(1));
                    if (socket.read(ByteBuffer.allocate(1)) < 0) {
                        throw new EOFException("Python has ended");
                    }
                }
            });
        }
    }
}
