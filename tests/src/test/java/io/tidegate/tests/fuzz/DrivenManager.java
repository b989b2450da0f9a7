package io.tidegate.tests.fuzz;

import io.tidegate.ConnectionManager;
import io.tidegate.Peer;
import io.tidegate.PeerLostException;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.internal.connection.Connections;
import io.tidegate.internal.connection.PeerConnection;
import io.tidegate.internal.handshake.Opened;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.manager.Manager;
import io.tidegate.internal.store.Disks;
import io.tidegate.spi.Carrier;
import io.tidegate.spi.Terms;
import io.tidegate.spi.UnavailableException;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * A real manager, with real socket links, whose loop is turned by the thread that made it and whose peers are bytes in
 * memory. So what a peer's bytes cause has happened when {@link End#send} returns. It never listens or dials.
 */
final class DrivenManager implements AutoCloseable {
    static final int PIGGYBACK_LIMIT = 512;

    private static final AttrList SETTINGS = AttrList.parse("transport=socket, auth=none, jmx=false,"
            + " peer-timeout=forever, redial-timeout=0s, close-timeout=0s, memory.receive=1MiB, memory.send=16MiB");
    private static final int MOST_TURNS = 1_000_000;

    final ConnectionManager api;

    private final Loop loop;
    private final Object turns;
    private final Method take;
    private final Connections connections;
    private final Carrier carrier;

    DrivenManager() throws ReflectiveOperationException {
        var constructor = Manager.class.getDeclaredConstructor(AttrList.class, Disks.class);
        constructor.setAccessible(true);
        api = constructor.newInstance(SETTINGS, Disks.REAL);
        loop = (Loop) field(api, "loop").get(api);
        field(loop, "driver").set(loop, Thread.currentThread());
        turns = field(loop, "turns").get(loop);
        take = turns.getClass().getDeclaredMethod("take");
        connections = (Connections) field(api, "connections").get(api);
        carrier = (Carrier) ((Map<?, ?>) field(api, "carriers").get(api)).get("socket");
    }

    /** The far end of one connection. */
    final class End implements AutoCloseable {
        final MemoryWire wire = new MemoryWire();
        final PeerConnection session;

        End(String name) throws IOException, UnavailableException {
            session = connections.adopt(new Opened(
                    wire,
                    carrier.prepare(
                            "", new Agreed(false, SETTINGS, OptionalInt.of(PIGGYBACK_LIMIT), "here", new byte[32])),
                    carrier,
                    "socket",
                    new Named(name, name, "memory"),
                    List.of(),
                    false,
                    SETTINGS,
                    Units.FOREVER));
        }

        void send(Script script) {
            send(script.bytes());
        }

        void send(byte[] bytes) {
            wire.arrive(bytes);
            boolean more = true;
            while (more) {
                more = session.isOpen() && session.readable();
                if (!wire.stalled || !session.isOpen()) {
                    settle(); // a stalled wire's channel still claims to have room, so the loop would never rest
                }
            }
            session.roomOnSocket();
        }

        @Override
        public void close() {
            session.lose("the test is over");
            settle();
        }
    }

    End connect(String name) throws IOException, UnavailableException {
        return new End(name);
    }

    /** Turns the loop until it has nothing to do. */
    void settle() {
        for (int turn = 0; (boolean) ReflectionSupport.invokeMethod(take, turns); turn++) {
            if (turn > MOST_TURNS) {
                throw new AssertionError("the loop never comes to rest");
            }
        }
    }

    @Override
    public void close() throws ReflectiveOperationException {
        try (var silenced = new Log()) {
            connections.all().forEach(session -> session.lose("the test is over"));
            settle();
            field(loop, "driver").set(loop, null);
            loop.start();
            api.close();
        } catch (PeerLostException expected) {
            // These peers leave events unhandled, and closing says so.
        } catch (TidegateException undelivered) {
            // They may also claim that an event never reached them.
            if (!undelivered.getMessage().contains("failed at subscriber fuzzer")) {
                throw undelivered;
            }
        }
    }

    private static Field field(Object owner, String name) throws NoSuchFieldException {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    private record Named(String id, String name, String address) implements Peer {}

    private record Agreed(
            boolean dialler, AttrList settings, OptionalInt piggybackLimit, String localAddress, byte[] secret)
            implements Terms {}
}
