package io.tidegate.tests.security;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.Connection;
import io.tidegate.ConnectionManager;
import io.tidegate.tests.support.Parcel;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import io.tidegate.tests.support.Shape;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Callers that never finish the handshake. */
@Tag("long")
@Timeout(120)
class CrowdTest {
    /** More than a listener would get through, at a second for each 256, while a dialler waits for its greeting. */
    private static final int CROWD = 3600;

    private static final int MOST_CALLS = 60_000;

    @RegisterExtension
    final Rig rig = new Rig(Route.SOCKET_TCP);

    @Test
    void aCrowdThatKeepsCallingNeitherDisturbsAPeerNorShutsOutANewcomer() throws IOException {
        Rig.Pair pair = rig.pair();
        pair.receiver().subscribe("parcels", Parcel.class).onEvent((parcel, info) -> {});
        var parcels = pair.publish("parcels", Parcel.class);
        Connection working = rig.onlyConnection(pair.sender());
        ConnectionManager newcomer = rig.manager("");
        InetSocketAddress address = Tap.addressOf(pair.contact());

        try (Selector crowd = Selector.open()) {
            try {
                int calls = 0;
                for (; calls < CROWD; calls++) {
                    join(crowd, address);
                }
                var dial = CompletableFuture.supplyAsync(() -> newcomer.connect(pair.contact()));
                while (!dial.isDone()) {
                    parcels.awaitHandled(Parcel.submit(pair.sender(), parcels, Shape.SMALL), PATIENCE);
                    for (int dropped = leaveIfDropped(crowd); dropped > 0 && calls < MOST_CALLS; dropped--, calls++) {
                        join(crowd, address);
                    }
                }
                assertThat(dial.join().isOpen()).isTrue();
                assertThat(calls).isStrictlyBetween(CROWD, MOST_CALLS);
            } finally {
                for (SelectionKey key : crowd.keys()) {
                    key.channel().close();
                }
            }
        }
        assertThat(working.isOpen()).isTrue();
        assertThat(pair.receiver().connections()).hasSize(2);
    }

    @Test
    void tricklingBytesBuysNoTimeEvenWithoutAConnectTimeout() throws IOException {
        ByteBuffer greeting = ByteBuffer.allocate(Tap.GREETING).put("TIDEGATE".getBytes(StandardCharsets.US_ASCII));
        try (Socket caller = Tap.call(rig.listen(rig.manager("connect-timeout=forever")))) {
            assertThat(caller.getInputStream().readNBytes(Tap.GREETING)).hasSize(Tap.GREETING);
            caller.setSoTimeout(700);
            int sent = 0;
            while (sent < Tap.GREETING - 1 && survives(caller, greeting.get(sent))) {
                sent++;
            }
            assertThat(sent).as("bytes sent before the listener hung up").isBetween(2, Tap.GREETING - 2);
        }
    }

    private static boolean survives(Socket caller, byte next) {
        try {
            caller.getOutputStream().write(next);
            return caller.getInputStream().read() >= 0;
        } catch (IOException e) {
            return e instanceof SocketTimeoutException;
        }
    }

    private static void join(Selector crowd, InetSocketAddress address) throws IOException {
        SocketChannel caller = SocketChannel.open();
        caller.configureBlocking(false);
        caller.register(crowd, caller.connect(address) ? SelectionKey.OP_READ : SelectionKey.OP_CONNECT);
    }

    /** Closes the callers that the listener has dropped, and counts them. */
    private static int leaveIfDropped(Selector crowd) throws IOException {
        int dropped = 0;
        crowd.select(20);
        for (SelectionKey key : crowd.selectedKeys()) {
            if (isDropped(key)) {
                key.channel().close();
                dropped++;
            }
        }
        crowd.selectedKeys().clear();
        return dropped;
    }

    private static boolean isDropped(SelectionKey key) {
        var caller = (SocketChannel) key.channel();
        try {
            if (!caller.finishConnect()) {
                return false;
            }
            key.interestOps(SelectionKey.OP_READ);
            return caller.read(ByteBuffer.allocate(Tap.GREETING)) < 0;
        } catch (IOException reset) {
            return true;
        }
    }
}
