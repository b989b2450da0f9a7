package io.tidegate.stone;

import io.tidegate.Publication;
import io.tidegate.attr.AttrList;
import java.util.Objects;

/** Submits events to a publication, and ends its stream only if the stream is whole. */
final class Bridge<T> extends Sink<T> {
    private final Publication<T> publication;

    /** Whether an event that came here was sent to nobody. Guarded by the gate. */
    private boolean gap;

    Bridge(Wiring wiring, String name, Publication<T> publication) {
        super(wiring, "bridge", name);
        this.publication = Objects.requireNonNull(publication, "publication");
    }

    @Override
    @SuppressWarnings("unchecked") // wiring lets only events of this type come here
    void process(Object event, AttrList attributes) {
        try {
            publication.submit((T) event, attributes);
        } catch (RuntimeException e) {
            gap = true;
            throw e;
        }
    }

    @Override
    void finish() {
        try (publication) {
            if (!broken && !gap) {
                publication.end();
            }
        }
    }

    void close() {
        publication.close();
    }
}
