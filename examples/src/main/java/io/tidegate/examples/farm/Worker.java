package io.tidegate.examples.farm;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.EventInfo;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** Takes its share of the frames, and prints the checksum of each. */
public final class Worker {
    private Worker() {}

    public static void main(String[] args) {
        try (var cm = ConnectionManager.open()) {
            System.out.println("looking for the source");
            var frames = cm.subscribe("frames", Frame.class)
                    .from(Contact.parse("run/source.contact"))
                    .group("workers")
                    .onEvent(Worker::process);
            System.out.println("joined the group");
            frames.awaitEnd();
        }
    }

    private static void process(Frame frame, EventInfo info) {
        var checksum = new CRC32C();
        for (ByteBuffer part : frame.pixels().buffers()) {
            checksum.update(part);
        }
        // A worker that was lost had this frame, and may have done some or all of the work.
        String flag = info.redelivered() ? " repeat" : "";
        System.out.println("frame " + frame.number() + " " + Long.toHexString(checksum.getValue()) + flag);
    }
}
