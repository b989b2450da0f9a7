package io.tidegate.cli.nativecalls;

import java.io.IOException;
import java.util.Arrays;
import jnr.ffi.LibraryLoader;
import jnr.ffi.Runtime;
import jnr.ffi.annotations.In;
import jnr.ffi.annotations.Variadic;

/**
 * Linux's read lease on a file. The kernel grants it only if no process on this host has the file open for writing, in any
 * container and as any user, and holds new writers back until it is closed. It belongs to one thread.
 */
public final class ReadLease implements AutoCloseable {
    // These are the same on amd64, aarch64 and ppc64le.
    private static final int O_NONBLOCK = 04000;
    private static final int O_CLOEXEC = 02000000;
    private static final int F_SETSIG = 10;
    private static final int F_SETLEASE = 1024;
    private static final int F_GETLEASE = 1025;
    private static final int F_RDLCK = 0;
    private static final int SIGURG = 23;
    private static final int EAGAIN = 11;
    private static final int EACCES = 13;

    private final int descriptor;

    /** It is public only because JNR-FFI implements it from another class loader. */
    public interface CFunctions {
        @Variadic(fixedCount = 2)
        int open(@In byte[] path, int flags, int mode);

        @Variadic(fixedCount = 2)
        int fcntl(int descriptor, int command, int argument);

        int close(int descriptor);

        String strerror(int errno);
    }

    /** The kernel will not say whether anybody writes. */
    public static final class UnavailableException extends IOException {
        private static final long serialVersionUID = 1L;

        UnavailableException(String why) {
            super(why);
        }
    }

    private ReadLease(int descriptor) {
        this.descriptor = descriptor;
    }

    /** Asks for the lease, which {@link #isHeld} tells the outcome of. */
    public static ReadLease on(byte[] path) throws UnavailableException {
        CFunctions c;
        try {
            c = Bound.FUNCTIONS;
        } catch (LinkageError e) {
            throw new UnavailableException(
                    "JNR-FFI's native stub did not load (name a folder for it with -Djffi.extract.dir)");
        }
        int descriptor = c.open(Arrays.copyOf(path, path.length + 1), O_NONBLOCK | O_CLOEXEC, 0);
        if (descriptor < 0) {
            throw new UnavailableException("it cannot be opened (" + c.strerror(errno()) + ")");
        }
        // A writer that comes is announced by a signal. The default, SIGIO, would end this process; SIGURG is ignored.
        if (c.fcntl(descriptor, F_SETSIG, SIGURG) < 0 || c.fcntl(descriptor, F_SETLEASE, F_RDLCK) < 0) {
            int errno = errno();
            if (errno != EAGAIN) {
                c.close(descriptor);
                throw new UnavailableException(
                        errno == EACCES
                                ? "it belongs to another user"
                                : "the kernel grants no lease on it (" + c.strerror(errno) + ")");
            }
        }
        return new ReadLease(descriptor);
    }

    /** Returns whether nobody has the file open for writing, or waits to open it so. */
    public boolean isHeld() {
        return Bound.FUNCTIONS.fcntl(descriptor, F_GETLEASE, 0) == F_RDLCK;
    }

    @Override
    public void close() {
        Bound.FUNCTIONS.close(descriptor);
    }

    private static int errno() {
        return Runtime.getRuntime(Bound.FUNCTIONS).getLastError();
    }

    private static final class Bound {
        static final CFunctions FUNCTIONS =
                LibraryLoader.create(CFunctions.class).failImmediately().load(LibraryLoader.DEFAULT_LIBRARY);
    }
}
