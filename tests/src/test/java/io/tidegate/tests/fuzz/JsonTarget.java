package io.tidegate.tests.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.DynamicEvent;
import io.tidegate.FormatException;
import io.tidegate.internal.format.Codecs;
import java.util.List;

/** Events in JSON. One that is accepted must survive being printed, and being sent. */
public final class JsonTarget implements Target {
    @Override
    public List<byte[]> seeds() {
        return Target.utf8(
                Sample.JSON, "{\"a\":1,\"b\":\"x\",\"c\":-0.5,\"d\":false}", "{\"a\":[[1.5,2],[\"\\ud800\"]]}");
    }

    @Override
    public boolean take(byte[] input) {
        DynamicEvent event;
        try {
            event = DynamicEvent.fromJson(input, 0, input.length);
        } catch (FormatException refused) {
            return false;
        }
        // Text takes the general parser, and bytes of a shape that was just seen take a shorter way.
        assertThat(DynamicEvent.fromJson(input, 0, input.length)).isEqualTo(event);
        assertThat(DynamicEvent.fromJson(event.toJson()).toJson()).isEqualTo(event.toJson());
        byte[] bytes = Sample.bytes(event);
        assertThat(Codecs.decoder(event.format(), DynamicEvent.class)
                        .decode(Target.buffer(bytes), 0, bytes.length, List.of()))
                .isEqualTo(event);
        return true;
    }
}
