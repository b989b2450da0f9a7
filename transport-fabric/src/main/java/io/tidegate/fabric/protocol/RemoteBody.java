package io.tidegate.fabric.protocol;

import io.tidegate.fabric.protocol.BodyLocator.Span;
import io.tidegate.fabric.provider.Guard;
import io.tidegate.fabric.provider.Lane;
import io.tidegate.fabric.provider.Read;
import io.tidegate.spi.Body;
import io.tidegate.spi.PullChunk;
import io.tidegate.spi.PullSource;
import io.tidegate.spi.Segment;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A body in the peer's memory. The pull thread owns it, until {@link FinishedPulls} passes it to the loop. */
final class RemoteBody implements PullSource {
    final FabricLink link;
    final ChunkReader reader;
    final Guard guard;

    /** Why a read failed. {@link Read#SENDER_GONE} replaces any other reason, as it ends the connection. */
    @Nullable
    String failure;

    private final List<Span> spans;
    private final Lane lane;
    private int spanIndex;
    private long spanStart;

    RemoteBody(BodyLocator locator, FabricLink link, ChunkReader reader, Lane lane) {
        this.guard = locator.guard();
        this.spans = locator.spans();
        this.link = link;
        this.reader = reader;
        this.lane = lane;
    }

    static RemoteBody of(PullChunk chunk) {
        return (RemoteBody) chunk.source();
    }

    @Override
    public long preferredChunk() {
        return lane.chunkSize();
    }

    @Override
    public int depth() {
        return lane.depth();
    }

    @Override
    public Optional<Body> map() {
        List<Segment> mapped = spans.stream()
                .flatMap(span -> lane.map(span.address(), span.key(), span.length()).stream())
                .toList();
        return mapped.size() == spans.size() ? Optional.of(new Body(mapped)) : Optional.empty();
    }

    /** Returns the rest of the sender's segment from an offset in the body. Offsets seldom go back. */
    Span sourceAt(long offset) {
        if (offset < spanStart) {
            spanIndex = 0;
            spanStart = 0;
        }
        Span span = spans.get(spanIndex);
        while (offset >= spanStart + span.length()) {
            spanStart += span.length();
            span = spans.get(++spanIndex);
        }
        int skipped = (int) (offset - spanStart);
        return new Span(span.address() + skipped, span.key(), span.length() - skipped);
    }

    void readEnded(@Nullable String why) {
        if (failure == null || Read.SENDER_GONE.equals(why)) {
            failure = why;
        }
    }
}
