package io.tidegate.cli.stage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidegate.cli.stage.Wire.Attribute;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Records which extended attributes a source gave a copy, so that a rerun removes those that the source has lost, and
 * none that others set. The record is a stored format, described in {@code docs/internals/stored-formats.md}. Any
 * thread may use it.
 */
final class CopiedAttributes {
    static final String ATTRIBUTE = "tidegate.copied.1";

    private CopiedAttributes() {}

    /** Returns whether these are the attributes that the source is recorded to have given. */
    static boolean areRecorded(Path path, long origin, List<Attribute> attributes) {
        return recorded(path, origin).equals(names(attributes));
    }

    /** Removes those that the source gave earlier and that are not among these, and records these. */
    static void update(Path path, long origin, List<Attribute> attributes) throws IOException {
        Set<String> before = recorded(path, origin);
        Set<String> now = names(attributes);
        if (before.equals(now)) {
            return;
        }
        for (Attribute present : ExtendedAttributes.of(path)) {
            if (before.contains(present.name()) && !now.contains(present.name())) {
                ExtendedAttributes.delete(path, present.name());
            }
        }
        if (now.isEmpty()) {
            ExtendedAttributes.delete(path, ATTRIBUTE);
            return;
        }
        byte[] names = String.join("\0", now).getBytes(UTF_8);
        ExtendedAttributes.write(
                path,
                ATTRIBUTE,
                ByteBuffer.allocate(Long.BYTES + names.length)
                        .putLong(origin)
                        .put(names)
                        .array());
    }

    private static Set<String> recorded(Path path, long origin) {
        try {
            ByteBuffer value = ByteBuffer.wrap(ExtendedAttributes.read(path, ATTRIBUTE));
            return value.remaining() > Long.BYTES && value.getLong() == origin
                    ? new TreeSet<>(List.of(UTF_8.decode(value).toString().split("\0")))
                    : Set.of();
        } catch (IOException none) {
            return Set.of();
        }
    }

    private static Set<String> names(List<Attribute> attributes) {
        var names = new TreeSet<String>();
        attributes.forEach(attribute -> names.add(attribute.name()));
        return names;
    }
}
