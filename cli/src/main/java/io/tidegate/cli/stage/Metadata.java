package io.tidegate.cli.stage;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.tidegate.cli.base.Messages;
import io.tidegate.cli.stage.Wire.Attribute;
import io.tidegate.cli.stage.Wire.Entry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Gives what arrives its time, bits and extended attributes, never through a link. What is not allowed becomes a notice
 * that names {@code shown}, the path's final name. Thread-safe.
 */
final class Metadata {
    /** FAT keeps times to two seconds. */
    private static final Duration ROUNDING = Duration.ofSeconds(2);

    private static final Pattern UNSUPPORTED = Pattern.compile("not supported|not implemented|Invalid argument");

    private final Notices notices;

    Metadata(Notices notices) {
        this.notices = notices;
    }

    /** Java gives no error number, only the system's words for it. */
    static boolean isUnsupported(IOException failure) {
        return UNSUPPORTED.matcher(Messages.reason(failure)).find();
    }

    /** Returns the path's state afterwards. It opens the path, so it comes before bits that may forbid that. */
    Stat setTime(Path path, Path shown, Instant modified) throws IOException {
        // Java turns a time before 1970 into 1970 if it has a fraction.
        Instant time = modified.getEpochSecond() < 0 ? Instant.ofEpochSecond(modified.getEpochSecond()) : modified;
        String action = "keep the time of";
        notices.attempt(
                action,
                shown,
                () -> Files.getFileAttributeView(path, BasicFileAttributeView.class, NOFOLLOW_LINKS)
                        .setTimes(FileTime.from(time), null, null));
        Stat stat = Stat.of(path);
        Instant stored = stat.modified().toInstant();
        if (Duration.between(time, stored).abs().compareTo(ROUNDING) > 0) {
            notices.cannot(action, shown, modified + " was stored as " + stored);
        }
        return stat;
    }

    void setBits(Path path, Path shown, int mode) {
        notices.attempt(
                "keep the permission bits of",
                shown,
                () -> Files.setAttribute(path, "unix:mode", mode, NOFOLLOW_LINKS));
    }

    void setAttributes(Path path, Path shown, Entry entry) {
        List<Attribute> attributes = entry.attributes();
        if (attributes == null) {
            return;
        }
        String action = "keep the extended attributes of";
        for (Attribute attribute : attributes) {
            if (!ExtendedAttributes.isReceiversOwn(attribute.name())) {
                notices.attempt(
                        action, shown, () -> ExtendedAttributes.write(path, attribute.name(), attribute.value()));
            }
        }
        notices.attempt(action, shown, () -> CopiedAttributes.update(path, entry.origin(), attributes));
    }
}
