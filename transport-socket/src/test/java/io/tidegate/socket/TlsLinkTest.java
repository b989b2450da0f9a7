package io.tidegate.socket;

import static io.tidegate.socket.LinkPair.body;
import static io.tidegate.socket.LinkPair.contents;
import static io.tidegate.socket.LinkPair.random;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.socket.tls.Authority;
import io.tidegate.socket.tls.CutWire;
import io.tidegate.socket.tls.TlsPair;
import io.tidegate.spi.Body;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A link on a wire that holds bytes of its own. An end reads only when its socket is readable. */
class TlsLinkTest {
    private CutWire socket;
    private LinkEnd sender;
    private LinkEnd receiver;

    @ParameterizedTest
    @CsvSource({"1000, 300", "300000, 0"})
    void nothingIsLeftInsideTheWire(int capacity, int cut, @TempDir Path folder) throws Exception {
        var authority = new Authority(folder, "ours");
        socket = CutWire.pair(capacity, cut);
        TlsPair pair = TlsPair.on(
                        socket,
                        authority.trusted(),
                        authority.issue("localhost").asPem())
                .open();
        sender = new LinkEnd(pair.dialler(), SocketCarrier.DEFAULT_PIGGYBACK_LIMIT);
        receiver = new LinkEnd(pair.listener(), SocketCarrier.DEFAULT_PIGGYBACK_LIMIT);

        sender.sendEvent(random(3_000));
        runUntil(() -> receiver.frames.size() == 1);
        // Reads that return little use up a poll's allowance while a record is half read.
        receiver.wire.mostPerCall = () -> 500;
        sender.sendEvent(random(15_000));
        runUntil(() -> receiver.frames.size() == 2);
        receiver.wire.mostPerCall = () -> Integer.MAX_VALUE;
        LinkEnd.Pull offer = sender.offer(body(random(200_001), 70_000), receiver);
        Body target = body(new byte[200_001], 50_000);
        offer.grant(target, 200_001);
        runUntil(() -> !offer.outcomes.isEmpty());

        assertThat(receiver.frames).containsExactly(random(3_000), random(15_000));
        assertThat(Arrays.mismatch(contents(target), random(200_001))).isEqualTo(-1);
        assertThat(offer.outcomes).containsExactly(LinkEnd.COPIED);
    }

    private void runUntil(BooleanSupplier condition) throws IOException {
        for (int turn = 0; turn < 100_000 && !condition.getAsBoolean(); turn++) {
            turn(sender, socket);
            turn(receiver, socket.peer());
        }
        assertThat(condition.getAsBoolean()).as("the link got there").isTrue();
    }

    private static void turn(LinkEnd end, CutWire socket) throws IOException {
        if (socket.isReadable()) {
            end.link.poll();
        }
        end.turnWithoutReading();
    }
}
