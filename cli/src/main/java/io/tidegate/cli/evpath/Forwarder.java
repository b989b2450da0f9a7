package io.tidegate.cli.evpath;

import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.Publication;
import io.tidegate.attr.AttrList;
import io.tidegate.cli.base.Output;
import io.tidegate.cli.base.Subscribers;
import io.tidegate.cli.text.EventWriter;
import io.tidegate.evpath.EvpathListener;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Prints and republishes each event, and stops the listener at the last or at the first that it cannot pass on. It
 * belongs to the listener's thread; the main thread reads the volatile fields.
 */
final class Forwarder {
    final CompletableFuture<EvpathListener> listener = new CompletableFuture<>();
    volatile long forwarded;
    volatile long lastSequence;
    volatile @Nullable RuntimeException failure;

    private final Output out = Output.standard();
    private final @Nullable EventWriter writer;
    private final boolean withAttributes;
    private final @Nullable Publication<DynamicEvent> publication;
    private final long limit;

    Forwarder(boolean prints, boolean withAttributes, @Nullable Publication<DynamicEvent> publication, long limit)
            throws IOException {
        this.writer = prints ? EventWriter.on(out, false) : null;
        this.withAttributes = withAttributes;
        this.publication = publication;
        this.limit = limit;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // only this thread writes
    void forward(DynamicEvent event, AttrList attributes) throws IOException {
        try {
            if (publication != null) {
                if (lastSequence == 0) {
                    Subscribers.await(publication, 1);
                }
                lastSequence = publication.submit(event, attributes);
            }
            if (writer != null) {
                writer.write(withAttributes ? wrap(event, attributes) : event);
                out.flush();
            }
            forwarded++;
        } catch (RuntimeException e) {
            failure = e;
        }
        if (failure != null || forwarded == limit) {
            listener.join().close();
        }
    }

    private static DynamicEvent wrap(DynamicEvent event, AttrList attributes) {
        DynamicEvent listed = DynamicEvent.fromJson(attributes.toJson());
        Format both = Format.builder()
                .add("attributes", Format.Type.recordOf(listed.format()))
                .add("event", Format.Type.recordOf(event.format()))
                .build();
        return DynamicEvent.of(both, listed, event);
    }
}
