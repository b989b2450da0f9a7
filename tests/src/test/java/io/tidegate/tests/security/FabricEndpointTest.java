package io.tidegate.tests.security;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.Connection;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.attr.AttrList;
import io.tidegate.fabric.libfabric.OfiProviders;
import io.tidegate.fabric.provider.Lane;
import io.tidegate.fabric.provider.LaneHost;
import io.tidegate.fabric.provider.LaneSetup;
import io.tidegate.fabric.provider.Provider;
import io.tidegate.fabric.testing.NeedsLibfabric;
import io.tidegate.spi.CarrierHost;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Terms;
import io.tidegate.tests.support.Inbox;
import io.tidegate.tests.support.Parcel;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import io.tidegate.tests.support.Shape;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.OptionalInt;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Anyone can send to a libfabric endpoint, and the handshake tells whoever sees it where that is. */
@NeedsLibfabric
class FabricEndpointTest {
    private static final String KEY = "the managers' own key";
    private static final int FRAME = 10_000;
    private static final int UNKNOWN_TYPE = 255;

    @RegisterExtension
    final Rig rig = new Rig(Route.FABRIC_TCP);

    private record Guess(
            boolean dialler, AttrList settings, OptionalInt piggybackLimit, String localAddress, byte[] secret)
            implements Terms {}

    /** Each frame would end the connection that took it. A second connection, whose secret is known, shows that. */
    @ParameterizedTest
    @ValueSource(strings = {"tcp", "shm"})
    void seeingTheHandshakeIsNotEnoughToGetAFrameIn(String name) throws Exception {
        String settings = "fabric.provider=" + name + ", key-file=" + Files.writeString(rig.file("key"), KEY);
        ConnectionManager receiver = rig.manager(settings);
        var inbox = new Inbox();
        receiver.subscribe("parcels", Parcel.class).onEvent(inbox);
        Contact contact = rig.listen(receiver);
        ConnectionManager sender = rig.manager(settings);
        var parcels = sender.publish("parcels", Parcel.class);
        Provider stranger = OfiProviders.create(name, idleHost());

        try (var target = new Tap(contact);
                var control = new Tap(contact)) {
            Connection working = parcels.connect(target.contact());
            Connection doomed = rig.manager(settings).connect(control.contact());
            assertThat(working.transport()).isEqualTo("fabric/" + name);

            try (var guessed = new Intruder(stranger, target, "a guess");
                    var known = new Intruder(stranger, control, KEY)) {
                // Four times what a lane queues, so that most have left before the last one is sent.
                guessed.send(100);
                known.send(1);
                patiently().pollInSameThread().until(() -> known.turn() && !doomed.isOpen());
            }

            List<Shape> shapes = List.of(Shape.SMALL, Shape.LARGE);
            shapes.forEach(shape -> parcels.awaitHandled(Parcel.submit(sender, parcels, shape), PATIENCE));
            inbox.assertHolds(shapes);
            assertThat(working.isOpen()).isTrue();
        } finally {
            stranger.close();
        }
    }

    /** The test polls the provider itself, so its host has only to give settings. */
    private static CarrierHost idleHost() {
        return (CarrierHost) Proxy.newProxyInstance(
                CarrierHost.class.getClassLoader(),
                new Class<?>[] {CarrierHost.class},
                (host, method, arguments) -> method.getName().equals("settings") ? AttrList.empty() : null);
    }

    /** A lane to a listener's endpoint, made from a recorded handshake and a key. The test's thread owns it. */
    private static final class Intruder implements LaneHost, AutoCloseable {
        private final Provider provider;
        private final Lane lane;

        Intruder(Provider provider, Tap seen, String key) throws Exception {
            this.provider = provider;
            LaneSetup setup = provider.prepare(
                    new Guess(true, AttrList.empty(), OptionalInt.empty(), "127.0.0.1:1", secret(seen, key)));
            setup.attach(seen.listenersOffer());
            lane = setup.start(this);
        }

        private static byte[] secret(Tap seen, String key) throws GeneralSecurityException {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(key.getBytes(US_ASCII), mac.getAlgorithm()));
            mac.update("tidegate link secret".getBytes(US_ASCII));
            mac.update(seen.fromDialler.toByteArray(), 0, Tap.GREETING);
            mac.update(seen.fromListener.toByteArray(), 0, Tap.GREETING);
            return mac.doFinal();
        }

        void send(int frames) throws IOException {
            for (int i = 0; i < frames; i++) {
                if (lane.writer().claim(FRAME) == null) {
                    patiently()
                            .pollInSameThread()
                            .until(() -> turn() && lane.writer().claim(FRAME) != null);
                }
                lane.writer().commit(Frames.header(FRAME, UNKNOWN_TYPE, Frames.CRITICAL, 0));
            }
        }

        boolean turn() throws IOException {
            lane.writer().flush();
            provider.poll();
            return true;
        }

        @Override
        public void receive(ByteBuffer frames, int from, int to) {
            throw new AssertionError("the listener answered a stranger");
        }

        @Override
        public void send(int type, ByteBuffer payload) {}

        @Override
        public boolean inLoop() {
            return true;
        }

        @Override
        public void requestFlush() {}

        @Override
        public void writable() {}

        @Override
        public void ringDoorbell() {}

        @Override
        public void fail(String reason) {
            throw new AssertionError(reason);
        }

        @Override
        public void close() {
            lane.close();
        }
    }
}
