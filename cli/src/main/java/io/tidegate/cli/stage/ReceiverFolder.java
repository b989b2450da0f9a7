package io.tidegate.cli.stage;

import static java.util.Objects.requireNonNull;

import io.tidegate.cli.stage.Wire.Place;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Recognises the receiver's folder among the sender's own, on one host or on a file system that two share. Immutable.
 */
final class ReceiverFolder {
    private final @Nullable Stat seenHere;
    private final @Nullable Place onThisKernel;

    /** Must be made before the first batch is sent, which removes the marker. */
    ReceiverFolder(Place place) {
        seenHere = folderOf(Names.path(place.marker()));
        onThisKernel = !place.boot().isEmpty() && place.boot().equals(boot()) ? place : null;
    }

    /** Describes, at the receiver, the folder that holds a file whose name is unique. */
    static Place describe(Path marker, Stat folder) {
        return new Place(Names.bytes(marker), boot(), folder.device(), folder.inode());
    }

    boolean is(Stat stat) {
        return stat.isFolder()
                && ((seenHere != null && seenHere.id().equals(stat.id()))
                        || (onThisKernel != null
                                && new Stat.Id(onThisKernel.device(), onThisKernel.inode()).equals(stat.id())));
    }

    private static @Nullable Stat folderOf(Path marker) {
        try {
            return Stat.of(requireNonNull(marker.toRealPath().getParent()));
        } catch (IOException notVisibleHere) {
            return null;
        }
    }

    /** Device numbers mean the same to two processes, in whatever containers, if this does. */
    private static String boot() {
        try {
            return String.join("", Files.readAllLines(Path.of("/proc/sys/kernel/random/boot_id")));
        } catch (IOException notLinux) {
            return "";
        }
    }
}
