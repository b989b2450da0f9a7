package io.tidegate.fabric.fakes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tidegate.attr.AttrList;
import io.tidegate.fabric.protocol.FabricProtocol;
import io.tidegate.fabric.provider.Provider;
import io.tidegate.spi.Body;
import io.tidegate.spi.ExportedBody;
import io.tidegate.spi.LinkSetup;
import io.tidegate.spi.UnavailableException;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** The real protocol at both ends of one link, between fake hosts. */
public final class FakePair implements AutoCloseable {
    public final FakeEnd sender;
    public final FakeEnd receiver;

    private final FabricProtocol sending;
    private final FabricProtocol receiving;

    public FakePair(AttrList senderSettings, AttrList receiverSettings, Function<FakeEnd, Provider> providers)
            throws UnavailableException {
        sender = new FakeEnd(true, senderSettings);
        receiver = new FakeEnd(false, receiverSettings);
        sending = new FabricProtocol(sender);
        receiving = new FabricProtocol(receiver);
        receiver.onPullsChanged = receiving::pullsChanged;
        LinkSetup dialler = sending.prepare(providers.apply(sender), sender);
        LinkSetup listener = receiving.prepare(providers.apply(receiver), receiver);
        listener.attach(dialler.offer());
        dialler.attach(listener.offer());
        sender.link = dialler.start(sender);
        receiver.link = listener.start(receiver);
    }

    /** Exports a body, which is released when its pull ends, as by a RESPONSE. */
    public FakeEnd.Announced offer(Body body) throws Exception {
        long id = receiver.announced.size() + 1L;
        ExportedBody exported = sender.link.export(id, body);
        sender.exports.add(exported);
        return receiver.announce(id, body, exported.locator(), () -> {
            if (sender.exports.remove(exported)) {
                exported.release();
            }
        });
    }

    /** Moves a body, and checks what both ends saw. */
    public void transfer(Body body) throws Exception {
        FakeEnd.Announced offer = offer(body);
        runUntil(() -> offer.outcome != null);
        assertThat(offer.outcome).isEqualTo("copied");

        assertThat(Bodies.contents(lastPull().target)).isEqualTo(Bodies.contents(body));
        assertThat(sender.failures).isEmpty();
        assertThat(receiver.failures).isEmpty();
    }

    public FakeEnd.Announced lastPull() {
        return receiver.announced.get(receiver.announced.size() - 1);
    }

    /** Turns both loops. */
    public void runUntil(BooleanSupplier condition) {
        await().pollInSameThread()
                .pollInterval(Duration.ofMillis(1))
                .atMost(Duration.ofSeconds(30))
                .until(() -> {
                    boolean worked = true;
                    for (int turn = 0; worked && turn < 1000; turn++) {
                        worked = sending.poll() | receiving.poll();
                    }
                    return condition.getAsBoolean();
                });
    }

    public static void closeLink(FakeEnd end) {
        if (end.link != null) {
            end.exports.forEach(ExportedBody::abandon);
            end.exports.clear();
            end.link.close();
            end.link = null;
        }
    }

    @Override
    public void close() {
        closeLink(sender);
        closeLink(receiver);
        assertThat(sending.close()).isTrue();
        assertThat(receiving.close()).isTrue();
        assertThat(receiver.chunksInFlight).hasValue(0);
    }
}
