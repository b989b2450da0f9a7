package io.tidegate.fabric.shm;

import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The name of a file in the shared folder. No name is used twice.
 *
 * @param owner stands for the process that made the file; unlike a pid, it means the same in every container
 * @param kind what the file holds
 * @param number tells one owner's files apart
 */
public record SharedName(String owner, Kind kind, long number) {
    private static final String SELF = HexFormat.of().toHexDigits(new SecureRandom().nextLong());
    private static final AtomicLong NUMBERS = new AtomicLong();
    private static final Pattern FORM = Pattern.compile("tidegate-([0-9a-f]{16})-(ring|slab|lock)-([1-9][0-9]{0,17})");

    /** What a file holds. */
    public enum Kind {
        RING,
        SLAB,
        LOCK
    }

    /** Returns the name that the text spells, if it is one of ours; no such text leads out of the folder. */
    public static Optional<SharedName> parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        Kind kind = Kind.valueOf(parts.group(2).toUpperCase(Locale.ROOT));
        return Optional.of(new SharedName(parts.group(1), kind, Long.parseLong(parts.group(3))));
    }

    static SharedName next(Kind kind) {
        return new SharedName(SELF, kind, NUMBERS.incrementAndGet());
    }

    /** Returns whether this process made the file. */
    public boolean isOwn() {
        return owner.equals(SELF);
    }

    @Override
    public String toString() {
        return "tidegate-" + owner + "-" + kind.name().toLowerCase(Locale.ROOT) + "-" + number;
    }
}
