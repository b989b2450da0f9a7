import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.arrays.ArrayReader;
import io.tidegate.arrays.ArrayWriter;
import io.tidegate.arrays.Box;
import io.tidegate.arrays.ElementType;
import io.tidegate.arrays.Order;
import io.tidegate.arrays.Step;
import io.tidegate.arrays.Variable;
import io.tidegate.attr.AttrList;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;

/** The Java end of those tests that the command cannot play. It meets Python through peer.contact. */
public final class Peer {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final Contact PYTHON = Contact.parse("peer.contact");

    enum Colour {
        RED
    }

    sealed interface Market {
        record Trade(String symbol) implements Market {}

        record Cancel(long order) implements Market {}
    }

    record Tree(int value, List<Tree> children) {}

    record Numbers(boolean z, byte b, short s, char c, int i, long l, float f, double d, Integer box, Long none) {}

    record Everything(
            Numbers numbers,
            String text,
            Colour colour,
            Instant at,
            Duration took,
            UUID id,
            BigInteger big,
            BigDecimal price,
            double[] cells,
            byte[] bytes,
            List<String> words,
            Map<Integer, String> names,
            Market market,
            Tree tree,
            Block block) {}

    record Bulk(long number, Block cells, double[] values) {}

    record Time(Instant at) {}

    private Peer() {}

    public static void main(String[] args) throws IOException {
        try (var cm = ConnectionManager.open()) {
            switch (args[0]) {
                case "send-everything" -> sendEverything(cm);
                case "check-everything" -> checkEverything(cm);
                case "send-times" -> sendTimes(cm);
                case "send-bulk" -> sendBulk(cm, Integer.parseInt(args[1]), Integer.parseInt(args[2]), args.length > 3);
                case "check-bulk" -> checkBulk(cm);
                case "check-listing" -> checkListing(cm);
                case "write-array" -> writeArray(cm, Integer.parseInt(args[1]));
                case "read-array" -> readArray(cm);
                default -> throw new IllegalArgumentException(args[0]);
            }
        }
    }

    private static Everything everything(Block block) {
        return new Everything(
                new Numbers(true, (byte) -1, (short) -2, 'é', -3, Long.MIN_VALUE, 0.5f, 0.1, 7, null),
                "Zürich \uD83C\uDF0A \uD800",
                Colour.RED,
                Instant.parse("1969-12-31T23:59:59.000000001Z"),
                Duration.ofNanos(-1500),
                UUID.fromString("f81d4fae-7dec-11d0-a765-00a0c91e6bf6"),
                BigInteger.TWO.pow(100).negate(),
                new BigDecimal("123456789012345678901234567890.50"),
                new double[] {0.5, -1.5},
                new byte[] {1, -2},
                Arrays.asList("a", null),
                Map.of(1, "one"),
                new Market.Cancel(7),
                new Tree(1, List.of(new Tree(2, List.of()))),
                block);
    }

    private static void sendEverything(ConnectionManager cm) {
        var out = cm.publish("s", Everything.class);
        out.connect(PYTHON);
        try (Block block = cm.allocate(3)) {
            block.put(0, new byte[] {1, 2, -1});
            out.submit(everything(block), AttrList.parse("rank=3, unit=K, origin={racks=1.5|true}"));
        }
        out.end();
    }

    private static void checkEverything(ConnectionManager cm) {
        try (var in = cm.subscribe("s", Everything.class).from(PYTHON).open()) {
            Everything got = in.next(PATIENCE);
            Everything wanted = everything(got.block());
            for (var component : Everything.class.getRecordComponents()) {
                Object[] mine = {component.getAccessor().invoke(wanted)};
                Object[] theirs = {component.getAccessor().invoke(got)};
                require(Arrays.deepEquals(mine, theirs), component.getName());
            }
            require(got.block().length() == 3, "block");
            System.out.println(in.info().attributes());
            require(in.next(PATIENCE) == null, "the end");
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void sendTimes(ConnectionManager cm) {
        var out = cm.publish("s", Time.class);
        out.connect(PYTHON);
        out.submit(new Time(Instant.MAX));
        long last = out.submit(new Time(Instant.parse("9999-12-31T00:00:00Z")));
        out.end();
        out.awaitHandled(last, PATIENCE);
    }

    /** With a hold, it submits under that, and lets go when a line comes. */
    private static void sendBulk(ConnectionManager cm, int count, int longs, boolean holds) throws IOException {
        var out = cm.publish("s", Bulk.class);
        out.connect(PYTHON);
        try (var hold = holds ? cm.holdPulls() : null) {
            for (int number = 0; number < count; number++) {
                try (Block cells = cm.allocate(8L * longs)) {
                    cells.put(0, series(number, longs));
                    out.submit(new Bulk(number, cells, new double[number % 2 == 0 ? 1 : 20_000]));
                }
            }
            if (hold != null) {
                System.out.println("held");
                System.in.read();
            }
        }
        out.end();
    }

    private static void checkListing(ConnectionManager cm) {
        var listed = cm.streams(PYTHON).get(0);
        try (var events = cm.subscribe("s", Tree.class).from(PYTHON).open()) {
            events.next(PATIENCE);
            System.out.println(listed.lastSequence() + " " + (events.info().origin() == listed.origin()));
            events.next(PATIENCE);
        }
    }

    private static void checkBulk(ConnectionManager cm) {
        cm.subscribe("s", Bulk.class)
                .from(PYTHON)
                .onEvent(bulk -> {
                    long[] cells = new long[(int) bulk.cells().length() / 8];
                    bulk.cells().get(0, cells);
                    require(Arrays.equals(cells, series(bulk.number(), cells.length)), "cells");
                    System.out.println(bulk.number() + " " + cells.length + " " + bulk.values().length);
                })
                .awaitEnd();
    }

    private static long[] series(long first, int count) {
        return IntStream.range(0, count).mapToLong(i -> first + i).toArray();
    }

    /** Rank 0 has the first 15 of 40 planes in C order, and rank 1 the others in Fortran's. Each cell is its C index. */
    private static void writeArray(ConnectionManager cm, int rank) {
        int first = rank == 0 ? 0 : 15;
        int depth = rank == 0 ? 15 : 25;
        Variable heat = Variable.of("heat", ElementType.DOUBLE, 40, 50, 60);
        cm.listen(AttrList.parse("contact-file=writers/" + rank + ".contact"));
        try (var out = ArrayWriter.open(cm, "s", rank, 2)) {
            out.awaitReaders(1, PATIENCE);
            for (int number = 0; number < 3; number++) {
                int base = number + first * 3000;
                double[] cells = IntStream.range(0, depth * 3000)
                        .mapToDouble(i -> base + (rank == 0 ? i : i % depth * 3000 + i / depth % 50 * 60 + i / depth / 50))
                        .toArray();
                try (var step = out.beginStep()) {
                    step.put(
                            rank == 0 ? heat : heat.withDimensions("z", "y", "x").withAttributes(AttrList.parse("units=K")),
                            Box.of(new long[] {first, 0, 0}, new long[] {depth, 50, 60}),
                            rank == 0 ? Order.C : Order.FORTRAN,
                            cells);
                    step.put("time", number * 0.5);
                }
            }
            out.end();
        }
    }

    private static void readArray(ConnectionManager cm) {
        try (var in = ArrayReader.open(cm, "s", Contact.parse("writers/"))) {
            for (Step step = in.next(PATIENCE); step != null; step = in.next(PATIENCE)) {
                double[] column = new double[4];
                step.get("heat", Box.of(new long[] {1, 2, 3}, new long[] {4, 1, 1}, new long[] {10, 1, 1}), column);
                Variable heat = step.variable("heat");
                System.out.println(step.getLong("count") + " " + heat + " " + heat.attributes() + Arrays.toString(column));
            }
        }
    }

    private static void require(boolean holds, String what) {
        if (!holds) {
            throw new IllegalStateException("wrong: " + what);
        }
    }
}
