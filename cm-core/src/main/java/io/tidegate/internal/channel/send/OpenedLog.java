package io.tidegate.internal.channel.send;

import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.internal.channel.SubscribeOptions;
import io.tidegate.internal.settings.Keys;
import io.tidegate.internal.store.Disks;
import io.tidegate.internal.store.LogFaults;
import io.tidegate.internal.store.LogFolder;
import io.tidegate.internal.store.StoreWriter;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A log that has been locked and recovered for a publication, which takes it over. */
record OpenedLog(LogFolder folder, StoreWriter writer) {
    /** Opens the log that a publication's settings name, if they name one. It blocks on the disk. */
    static @Nullable OpenedLog open(Disks disks, String stream, AttrList settings) {
        if (settings.get(Keys.LOG).isEmpty()) {
            return null;
        }
        LogFolder folder = disks.folders().apply(settings.get(Key.path(Keys.LOG.name())));
        try {
            return new OpenedLog(
                    folder, StoreWriter.open(folder, stream, Keys.logKeep(settings), SubscribeOptions.newIdentity()));
        } catch (IOException e) {
            throw LogFaults.cannot("open", folder, e);
        }
    }
}
