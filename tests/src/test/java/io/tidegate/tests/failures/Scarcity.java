package io.tidegate.tests.failures;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Rig;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Connects two managers, uses up all direct memory, and then starts a stream whose format is new to both. */
final class Scarcity {
    record Cells(double[] values) {}

    private Scarcity() {}

    public static void main(String[] arguments) {
        try (var receiver = ConnectionManager.open(AttrList.parse(arguments[0]));
                var sender = ConnectionManager.open(AttrList.parse(arguments[0]))) {
            Contact contact = receiver.listen();
            sender.streams(contact);
            List<ByteBuffer> hoard = new ArrayList<>();
            hoard(hoard, 64 << 10);
            hoard(hoard, 16);

            var taken = receiver.subscribe("cells", Cells.class).open();
            var cells = sender.publish("cells", Cells.class);
            cells.connect(contact);
            cells.submit(new Cells(new double[100]));
            System.out.println(Arrays.stream(taken.next(Rig.PATIENCE).values()).count() + " cells");
            Reference.reachabilityFence(hoard);
        }
    }

    private static void hoard(List<ByteBuffer> hoard, int bytes) {
        try {
            while (hoard.size() < 100_000) {
                hoard.add(ByteBuffer.allocateDirect(bytes));
            }
        } catch (OutOfMemoryError allTaken) {
            // As intended.
        }
    }
}
