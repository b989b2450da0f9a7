package io.tidegate.fabric.nativecalls;

import jnr.ffi.annotations.IgnoreError;
import jnr.ffi.annotations.In;

/**
 * The C library's functions, as {@link Symbols} binds them. A {@code long} stands for any pointer. It is public only
 * because JNR-FFI implements it from another class loader.
 */
public interface CFunctions {
    int close(int descriptor);

    int eventfd(int count, int flags);

    int getrlimit(int resource, long limits);

    long malloc(long bytes);

    @IgnoreError
    int poll(long descriptors, long count, int timeout);

    /** Each array is one {@code struct iovec}. */
    long processVmReadv(int pid, @In long[] local, long localCount, @In long[] remote, long remoteCount, long flags);

    long processVmWritev(int pid, @In long[] local, long localCount, @In long[] remote, long remoteCount, long flags);

    int setenv(String name, String value, int overwrite);

    int sigaction(int signal, long action, long previous);

    long strdup(String text);

    String strerror(int errno);

    long syscall(long number, long argument);

    long write(int descriptor, long bytes, long count);
}
