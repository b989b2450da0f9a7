package io.tidegate.tests.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.DynamicEvent;
import io.tidegate.FormatException;
import io.tidegate.attr.AttrList;
import io.tidegate.evpath.net.Dispatcher;
import io.tidegate.evpath.net.Route;
import io.tidegate.evpath.wire.FrameReader;
import io.tidegate.evpath.wire.Frames;
import io.tidegate.mapping.Default;
import io.tidegate.tests.evpath.Recorded;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.List;

/** What an EVPath sender says after its handshake: frames, descriptions, attribute lists and records. */
public final class EvpathTarget implements Target {
    /** Each recorded struct has only some of these fields. */
    public record Survey(
            String unit,
            @Default("false") boolean ready,
            byte[] pixels,
            @Default("0") long hash,
            @Default("0") double weight,
            @Default("0") int value) {}

    @Override
    public List<byte[]> seeds() throws IOException {
        // With no checksums, which nearly every mutation would break.
        byte[] frames = Recorded.frames();
        for (int i = 0; i + 3 < frames.length; i++) {
            if ("LDA".indexOf(frames[i + 1]) >= 0 && frames[i + 2] == 'M' && frames[i + 3] == 'C') {
                frames[i] = 0;
            }
        }
        return List.of(frames);
    }

    @Override
    public boolean take(byte[] input) throws IOException {
        var findings = new Findings();
        var reader = new FrameReader(true, 1 << 20, findings);
        ByteBuffer rest =
                ByteBuffer.wrap(Target.join(List.of(Frames.handshake(1, false).array(), input)));
        try {
            while (rest.hasRemaining()) {
                ByteBuffer room = reader.room();
                int count = Math.min(room.remaining(), Math.min(rest.remaining(), 700));
                assertThat(count).isPositive();
                rest.get(room.array(), room.position(), count);
                reader.filled(count);
                for (boolean more = true; more; ) {
                    more = reader.next();
                }
            }
        } catch (ProtocolException refused) {
            return false;
        }
        return findings.sound && reader.isBetweenFrames();
    }

    private static final class Findings implements FrameReader.Events {
        private final List<Dispatcher> dispatchers = List.of(
                new Dispatcher(
                        List.of(new Route<>(
                                AttrList.empty(), DynamicEvent.class, (event, attributes) -> event.toJson())),
                        List.of()),
                new Dispatcher(
                        List.of(new Route<>(
                                AttrList.empty(), Survey.class, (event, attributes) -> attributes.toBytes())),
                        List.of()));
        boolean sound = true;

        @Override
        public void handshake(int manager, boolean answer) {}

        @Override
        public void record(long stone, String description, ByteBuffer attributes, ByteBuffer data) {
            for (Dispatcher dispatcher : dispatchers) {
                try {
                    dispatcher.dispatch(stone, description, attributes, data);
                } catch (FormatException refused) {
                    sound = false;
                }
            }
        }

        @Override
        public void unusable(String why) {
            sound = false;
        }
    }
}
