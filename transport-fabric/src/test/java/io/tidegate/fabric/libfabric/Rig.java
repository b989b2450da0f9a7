package io.tidegate.fabric.libfabric;

import io.tidegate.attr.AttrList;
import io.tidegate.fabric.nativecalls.MemoryRules;
import io.tidegate.fabric.provider.LaneSetup;
import io.tidegate.fabric.provider.Read;
import io.tidegate.fabric.testing.LibfabricCondition;
import io.tidegate.spi.Segment;
import io.tidegate.spi.Slab;
import io.tidegate.spi.Terms;
import io.tidegate.spi.UnavailableException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Real providers on loopback, whose loops the test's own thread runs. */
final class Rig implements AutoCloseable {
    /** The providers that are polled; take one out to stop it. */
    final List<OfiProvider> running = new ArrayList<>();

    String library = LibfabricCondition.library();
    Map<String, String> environment = Map.of();
    MemoryRules imposed = MemoryRules.NONE;
    AttrList settings = AttrList.empty();
    OptionalInt piggybackLimit = OptionalInt.empty();

    private final List<OfiProvider> made = new ArrayList<>();
    private final List<End> ends = new ArrayList<>();
    private final Random random = new Random(1);

    record Pair(End near, End far) {}

    record Agreed(boolean dialler, AttrList settings, OptionalInt piggybackLimit, String localAddress, byte[] secret)
            implements Terms {}

    record Fetch(long address, long key, Segment target, CompletableFuture<String> outcome) implements Read {
        Fetch(long address, long key, Segment target) {
            this(address, key, target, new CompletableFuture<>());
        }

        @Override
        public void complete(String failure) {
            if (!outcome.complete(failure)) {
                throw new AssertionError("a read was completed twice");
            }
        }
    }

    OfiProvider provider(String name) {
        return provider(name, () -> {});
    }

    OfiProvider provider(String name, Runnable wakeLoop) {
        var provider = new OfiProvider(new PortOpener(name, library, environment, imposed, wakeLoop), settings);
        made.add(provider);
        running.add(provider);
        return provider;
    }

    static FabricPort port(OfiProvider provider) throws UnavailableException {
        return provider.port("127.0.0.1", "", false);
    }

    byte[] secret() {
        var secret = new byte[32];
        random.nextBytes(secret);
        return secret;
    }

    LaneSetup prepare(OfiProvider provider, boolean dialler, byte[] secret) throws UnavailableException {
        return provider.prepare(new Agreed(dialler, settings, piggybackLimit, "127.0.0.1:1", secret));
    }

    Pair connect(String name) throws UnavailableException {
        return connect(provider(name), provider(name));
    }

    Pair connect(OfiProvider near, OfiProvider far) throws UnavailableException {
        byte[] secret = secret();
        LaneSetup dialler = prepare(near, true, secret);
        LaneSetup listener = prepare(far, false, secret);
        listener.attach(AttrList.parse(dialler.offer().toString()));
        dialler.attach(listener.offer());
        return new Pair(start(dialler), start(listener));
    }

    End start(LaneSetup setup) {
        var end = new End();
        end.lane = setup.start(end);
        ends.add(end);
        return end;
    }

    void close(End end) {
        ends.remove(end);
        end.lane.close();
    }

    Slab slab(int bytes) {
        var content = new byte[bytes];
        random.nextBytes(content);
        return new Slab(ByteBuffer.allocateDirect(bytes).put(0, content));
    }

    void send(End end, int length) {
        until(() -> end.offer(length));
    }

    void deliver(End from, End to) {
        until(() -> to.frames == from.sent || to.failure != null);
        if (to.failure != null) {
            throw new AssertionError(to.failure);
        }
    }

    /** Runs the loops until the condition holds. */
    void until(BooleanSupplier condition) {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                throw new AssertionError("timed out; the lanes' failures: "
                        + ends.stream().map(end -> end.failure).toList());
            }
            turn();
        }
    }

    void turn() {
        for (int i = 0; i < ends.size(); i++) {
            ends.get(i).flushIfRequested();
        }
        for (int i = 0; i < running.size(); i++) {
            running.get(i).poll();
        }
    }

    @Override
    public void close() {
        List.copyOf(ends).forEach(this::close);
        made.forEach(OfiProvider::close);
    }
}
