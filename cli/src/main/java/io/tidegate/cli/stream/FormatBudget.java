package io.tidegate.cli.stream;

import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.text.EventReader;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an input within the number of formats that a manager sends. Twenty columns that may be empty make a million
 * formats, so once half of the room is used, a new one is sent with every field as {@code any}. From then on only new
 * lists of outermost keys take room. It belongs to the thread that reads.
 */
final class FormatBudget {
    private static final int LIMIT = 1 << 16;
    private static final long EXACT_CHARACTERS = 8 << 20;

    private final Set<Format> sent = new HashSet<>();
    private long characters;

    /** Returns an event with the same values, or throws the reader's fault if there is no room for its keys. */
    DynamicEvent fit(DynamicEvent event, EventReader input) {
        Format format = event.format();
        if (sent.contains(format)) {
            return event;
        }
        if (sent.size() < LIMIT / 2 && characters < EXACT_CHARACTERS) {
            sent.add(format);
            characters += format.toString().length();
            return event;
        }
        Format.Builder builder = Format.builder();
        @Nullable Object[] values = new Object[format.size()];
        for (int i = 0; i < values.length; i++) {
            builder.add(format.name(i), Format.Kind.ANY);
            values[i] = event.get(i);
        }
        Format loose = builder.build();
        if (sent.add(loose) && sent.size() > LIMIT) {
            throw input.fault("the objects so far have " + Messages.count(LIMIT, "different shape")
                    + ", which is the limit; nest keys that vary under one fixed key, as jq -c '{data: .}' does");
        }
        return DynamicEvent.of(loose, values);
    }
}
