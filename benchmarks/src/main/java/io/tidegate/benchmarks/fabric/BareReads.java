package io.tidegate.benchmarks.fabric;

import io.tidegate.benchmarks.trial.Contender;
import io.tidegate.benchmarks.trial.Meter;
import io.tidegate.benchmarks.trial.Payload;
import io.tidegate.benchmarks.trial.Rendezvous;
import io.tidegate.benchmarks.trial.Trial;
import io.tidegate.benchmarks.trial.Work;
import io.tidegate.fabric.nativecalls.FabricException;
import io.tidegate.fabric.nativecalls.Region;
import java.nio.ByteBuffer;
import java.util.Map;

/**
 * Large payloads by a loop of reads, with one spinning thread at each end. The near end says how many payloads are
 * ready, and the far end how many it has read into its one buffer and checked. Fresh payloads take turns in two places,
 * so that one is written while the other is read.
 */
public final class BareReads implements Contender {
    private static final String NEAR = "near";
    private static final String FAR = "far";
    private static final String ADDRESS = "address";
    private static final String KEY = "key";
    private static final long END = Long.MAX_VALUE;
    private static final int AHEAD = 2;
    private static final int DEPTH = 4;

    /** Chunks from 1 MiB up tie on shm. On tcp, one read of the whole payload is fastest. */
    private static final int SHM_CHUNK = 4 << 20;

    /** A software provider serves reads only while it is polled, so the writer does that after each such piece. */
    private static final int PIECE = 256 << 10;

    @Override
    public void serve(Trial trial) throws Exception {
        try (BareEndpoint endpoint = BareEndpoint.open(trial, FAR, NEAR)) {
            ByteBuffer target = ByteBuffer.allocateDirect(trial.bytes());
            Region region = endpoint.register(target, Region.Use.TARGET);
            long address = Long.parseLong(Rendezvous.await(trial, ADDRESS));
            long key = Long.parseLong(Rendezvous.await(trial, KEY));
            int chunk = trial.mode().equals("shm") ? SHM_CHUNK : trial.bytes();
            for (long number = 1; endpoint.hear(number) != END; number++) {
                // So that a payload which never came cannot pass for the one before it.
                target.putLong(0, -1).putLong(trial.bytes() - Long.BYTES, -1);
                endpoint.read(region, trial.bytes(), address + place(trial, number), key, chunk, DEPTH);
                trial.payload().check(target, number, trial.bytes());
                endpoint.say(number);
            }
            Rendezvous.tell(trial, FAR + ".ended", "");
            Rendezvous.await(trial, NEAR + ".ended");
        }
    }

    @Override
    public Map<String, Double> drive(Trial trial) throws Exception {
        if (trial.work() != Work.BULK) {
            throw new IllegalArgumentException("bare reads move large payloads, and cannot do " + trial.work());
        }
        try (BareEndpoint endpoint = BareEndpoint.open(trial, NEAR, FAR)) {
            ByteBuffer source = ByteBuffer.allocateDirect(place(trial, AHEAD - 1) + trial.bytes());
            Payload.write(source, 0);
            Region region = endpoint.register(source, Region.Use.EXPOSED);
            Rendezvous.tell(trial, ADDRESS, Long.toString(region.remoteAddress()));
            Rendezvous.tell(trial, KEY, Long.toString(region.key()));
            Map<String, Double> figures = Meter.throughput(trial, new Owner(trial, endpoint, source));
            endpoint.say(END);
            Rendezvous.await(trial, FAR + ".ended");
            Rendezvous.tell(trial, NEAR + ".ended", "");
            return figures;
        }
    }

    private static int place(Trial trial, long number) {
        return trial.payload() == Payload.REUSED ? 0 : (int) (number % AHEAD) * trial.bytes();
    }

    private record Owner(Trial trial, BareEndpoint endpoint, ByteBuffer source) implements Meter.Flow {
        @Override
        public void send(long first, long last) throws FabricException {
            for (long number = first; number <= last; number++) {
                endpoint.hear(number - AHEAD);
                if (trial.payload() == Payload.FRESH) {
                    write(number);
                }
                endpoint.say(number);
            }
        }

        @Override
        public void awaitChecked(long last) throws FabricException {
            endpoint.hear(last);
        }

        private void write(long number) throws FabricException {
            for (int at = 0; at < trial.bytes(); at += PIECE) {
                Payload.write(
                        source.slice(place(trial, number) + at, Math.min(PIECE, trial.bytes() - at)), number + at);
                endpoint.poll();
            }
        }
    }
}
