package io.tidegate.fabric.protocol;

import io.tidegate.fabric.provider.Exposure;
import io.tidegate.fabric.provider.Lane;
import io.tidegate.spi.Body;
import io.tidegate.spi.ExportedBody;
import io.tidegate.spi.Segment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A body whose segments the peer may read. It belongs to the loop. */
record ExposedBody(List<Exposure> exposures, ByteBuffer locator) implements ExportedBody {
    static ExposedBody of(Body body, Lane lane) throws IOException {
        List<Exposure> exposures = new ArrayList<>();
        List<BodyLocator.Span> spans = new ArrayList<>();
        try {
            for (Segment segment : body.segments()) {
                Exposure exposure = lane.register(segment);
                exposures.add(exposure);
                spans.add(new BodyLocator.Span(exposure.address(), exposure.key(), segment.length()));
            }
        } catch (IOException | RuntimeException e) {
            exposures.forEach(Exposure::release);
            throw e;
        }
        return new ExposedBody(exposures, new BodyLocator(lane.guard(), spans).encode());
    }

    @Override
    public void release() {
        exposures.forEach(Exposure::release);
    }

    @Override
    public void abandon() {
        exposures.forEach(Exposure::abandon);
    }
}
