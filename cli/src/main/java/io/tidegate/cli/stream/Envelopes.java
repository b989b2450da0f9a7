package io.tidegate.cli.stream;

import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.attr.AttrList;
import org.jspecify.annotations.Nullable;

/** Wraps events in a record that says where each is from. It belongs to one thread. */
final class Envelopes {
    private static final DynamicEvent NO_ATTRIBUTES = DynamicEvent.fromJson("{}");

    private final String origin;
    private final Format.Kind originKind;
    private @Nullable Format last;

    /** {@code origin} names the field after the stream's. */
    Envelopes(String origin, Format.Kind originKind) {
        this.origin = origin;
        this.originKind = originKind;
    }

    DynamicEvent wrap(String stream, Object from, long sequence, AttrList attributes, DynamicEvent event) {
        DynamicEvent pairs = attributes.isEmpty() ? NO_ATTRIBUTES : DynamicEvent.fromJson(attributes.toJson());
        if (last == null
                || !last.type(3).format().equals(pairs.format())
                || !last.type(4).format().equals(event.format())) {
            last = Format.builder()
                    .add("stream", Format.Kind.STRING)
                    .add(origin, originKind)
                    .add("sequence", Format.Kind.LONG)
                    .add("attributes", Format.Type.recordOf(pairs.format()))
                    .add("event", Format.Type.recordOf(event.format()))
                    .build();
        }
        return DynamicEvent.of(last, stream, from, sequence, pairs, event);
    }
}
