package io.tidegate.examples.farm;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.attr.AttrList;
import java.io.EOFException;
import java.io.IOException;
import java.nio.channels.Channels;
import java.time.Duration;

/** Waits for three workers, and sends them the raw frames of 8 MiB that it reads from standard input. */
public final class Source {
    private static final long FRAME_BYTES = 8 << 20;

    private Source() {}

    public static void main(String[] args) throws IOException {
        try (var camera = Channels.newChannel(System.in);
                var cm = ConnectionManager.open()) {
            var frames = cm.publish("frames", Frame.class);
            cm.listen(AttrList.parse("contact-file=run/source.contact"));
            frames.awaitSubscribers(3, Duration.ofMinutes(1));
            long last = 0;
            for (int number = 1; ; number++) {
                try (Block pixels = cm.allocate(FRAME_BYTES)) {
                    long read = pixels.readFrom(camera);
                    if (read == 0) {
                        break;
                    } else if (read < FRAME_BYTES) {
                        throw new EOFException("the input ends " + read + " bytes into frame " + number);
                    }
                    last = frames.submit(new Frame(number, pixels)); // Kept until a worker has handled it.
                }
            }
            frames.end();
            frames.awaitHandled(last, Duration.ofMinutes(1));
            System.out.println("all " + last + " frames are handled");
        }
    }
}
