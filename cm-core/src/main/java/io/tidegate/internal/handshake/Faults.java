package io.tidegate.internal.handshake;

import io.tidegate.TidegateException;
import io.tidegate.attr.AttrException;
import io.tidegate.internal.base.Text;
import io.tidegate.spi.LinkSetup;
import io.tidegate.spi.UnavailableException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Words failures for users, and frees things where a second failure must not hide the first. */
final class Faults {
    static final Logger LOG = LoggerFactory.getLogger("io.tidegate.open");

    private Faults() {}

    /** Returns one printable line. A failure that was not written for users keeps its class name. */
    static String describe(Throwable failure) {
        String message = failure.getMessage();
        if (failure instanceof AccessDeniedException) {
            message = "permission denied for " + message;
        } else if (failure instanceof NoSuchFileException) {
            message = "there is no " + message;
        } else if (failure instanceof FileAlreadyExistsException) {
            message = message + " is in the way";
        }
        boolean forUsers = failure instanceof IOException
                || failure instanceof UnavailableException
                || failure instanceof AttrException
                || failure instanceof TidegateException;
        return Text.printable(forUsers && message != null ? message : failure.toString());
    }

    static void close(Closeable resource) {
        try {
            resource.close();
        } catch (IOException | RuntimeException e) {
            LOG.debug("Closing failed", e);
        }
    }

    static void abandon(LinkSetup setup) {
        try {
            setup.abandon();
        } catch (RuntimeException | LinkageError e) {
            LOG.warn("A transport failed to free a link that was not used: {}", describe(e));
        }
    }

    /** Returns whether the JVM is running its shutdown hooks, after which transports may refuse to start. */
    static boolean isExiting() {
        try {
            Runtime.getRuntime().removeShutdownHook(Thread.currentThread());
            return false;
        } catch (IllegalStateException exiting) {
            return true;
        }
    }
}
