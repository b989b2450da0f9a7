package io.tidegate.cli.base;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.commons.io.file.PathUtils;

/** Clears away the folders that commands make for their child processes. */
public final class TemporaryFolders {
    private TemporaryFolders() {}

    /** Removes one with all that it holds. A failure is only reported, as the command's work is done. */
    public static void remove(Path folder) {
        try {
            PathUtils.deleteDirectory(folder);
        } catch (IOException e) {
            Messages.say("cannot remove " + folder + ": " + Messages.reason(e));
        }
    }
}
