package io.tidegate.fabric.fakes;

import io.tidegate.spi.Body;
import io.tidegate.spi.Offer;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** An offer that records how it ended. */
public final class FakeOffer implements Offer {
    public String outcome;

    private final Body body;

    public FakeOffer(Body body) {
        this.body = body;
    }

    @Override
    public ByteBuffer head() {
        return StandardCharsets.UTF_8.encode("..head").position(2);
    }

    @Override
    public Body body() {
        return body;
    }

    @Override
    public void finish(String failure) {
        if (outcome != null) {
            throw new AssertionError("finished twice");
        }
        outcome = failure == null ? "copied" : failure;
    }
}
