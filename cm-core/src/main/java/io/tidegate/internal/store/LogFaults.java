package io.tidegate.internal.store;

import io.tidegate.TidegateException;
import io.tidegate.internal.base.Text;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;

/** The words for what is wrong with a log. */
public final class LogFaults {
    private LogFaults() {}

    /** Returns a failure such as "cannot write the log DIR: No space left on device". */
    public static TidegateException cannot(String verb, LogFolder folder, Throwable cause) {
        String reason;
        if (cause instanceof NoSuchFileException missing) {
            reason = missing.getFile() + " does not exist";
        } else if (cause instanceof AccessDeniedException denied) {
            reason = "permission is denied for " + denied.getFile();
        } else if (cause instanceof FileAlreadyExistsException || cause instanceof NotDirectoryException) {
            reason = cause.getMessage() + " is not a folder";
        } else {
            reason = cause instanceof IOException && cause.getMessage() != null ? cause.getMessage() : cause.toString();
        }
        return new TidegateException(
                Text.printable("cannot " + verb + " the log " + folder.path() + ": " + reason), cause);
    }

    static IOException damaged(String file, long offset, String what) {
        return new IOException("its file " + file + " is damaged at byte " + offset + ": " + what);
    }

    static IOException otherVersion(String file, int version) {
        return new IOException("its file " + file + " has version " + version
                + ", and this Tidegate reads only version " + SegmentHeader.VERSION);
    }
}
