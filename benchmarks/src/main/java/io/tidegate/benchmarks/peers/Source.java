package io.tidegate.benchmarks.peers;

import io.tidegate.benchmarks.trial.Payload;
import io.tidegate.benchmarks.trial.Trial;
import java.nio.ByteBuffer;

/** The buffer that a trial's payloads are sent from. The sending thread owns it. */
final class Source {
    private final ByteBuffer buffer;
    private final boolean fresh;

    Source(Trial trial) {
        buffer = Messages.allocate(trial.bytes());
        fresh = trial.payload() == Payload.FRESH;
        Payload.write(buffer, 0);
    }

    /** Returns the payload with that number, which lasts until the next call. */
    ByteBuffer payload(long number) {
        buffer.clear();
        if (fresh) {
            Payload.write(buffer, number);
        }
        return buffer;
    }
}
