package io.tidegate.fabric.ffi;

import com.kenai.jffi.Library;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.Set;

/** The C library. Call nothing else here unless {@link #unavailable} is empty. Thread-safe. */
public final class Libc {
    private static final int ENOSYS = 38;

    private Libc() {}

    /** Loads the native stub on the first call, and returns why native calls cannot be made, if they cannot. */
    public static Optional<String> unavailable() {
        return Stub.FAILURE;
    }

    /** Returns the address of a direct buffer's index 0. It is valid for as long as the buffer is reachable. */
    public static long addressOf(ByteBuffer direct) {
        if (!direct.isDirect()) {
            throw new IllegalArgumentException("a heap buffer has no address");
        }
        return Native.MEMORY.getDirectBufferAddress(direct);
    }

    /** Copies from another process, and returns the number of bytes, which may fall short, or minus errno. */
    public static long processVmRead(int pid, long localAddress, long remoteAddress, long length) {
        if (Vectors.FUNCTION == 0) {
            return -ENOSYS;
        }
        Vectors vectors = Vectors.OWN.get();
        vectors.memory.putLong(0, localAddress).putLong(8, length);
        vectors.memory.putLong(16, remoteAddress).putLong(24, length);
        long result = Native.callKeepingErrno(Vectors.FUNCTION, pid, vectors.address, 1, vectors.address + 16, 1, 0);
        return result < 0 ? -Native.errno() : result;
    }

    /**
     * Calls a function that takes integers or pointers and fails with -1. Not for hot paths.
     *
     * @return its result, to be cast where C returns {@code int}; or minus errno, ENOSYS if there is no such function
     */
    public static long call(String function, long... args) {
        long address = symbol(function);
        if (address == 0) {
            return -ENOSYS;
        }
        long result = Native.callCold(address, args);
        // Only the low half of the register is defined where the function returns an int.
        return (int) result == -1 ? -Native.errno() : result;
    }

    /** Returns a direct buffer with the text as a C string. Keep it reachable while its address is in use. */
    public static ByteBuffer string(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        return ByteBuffer.allocateDirect(bytes.length + 1).put(0, bytes);
    }

    /** Returns the C library's words for an errno of either sign. */
    public static String describe(long errno) {
        return stringAt(call("strerror", Math.abs(errno)));
    }

    /** Returns how many bytes this process may lock, or {@link Long#MAX_VALUE} if there is no limit. */
    public static long lockedMemoryLimit() {
        var limits = new Scratch(16);
        call("getrlimit", Abi.RLIMIT_MEMLOCK, limits.address);
        long soft = limits.bytes.getLong(0);
        return soft < 0 ? Long.MAX_VALUE : soft;
    }

    /** Sets a variable in the environment that native code sees, unless it is set already. */
    static void setDefault(String variable, String value) {
        ByteBuffer name = string(variable);
        ByteBuffer text = string(value);
        try {
            call("setenv", addressOf(name), addressOf(text), 0);
        } finally {
            Reference.reachabilityFence(name);
            Reference.reachabilityFence(text);
        }
    }

    /** Returns a C string from malloc. */
    static long duplicate(String text) {
        ByteBuffer original = string(text);
        try {
            return call("strdup", addressOf(original));
        } finally {
            Reference.reachabilityFence(original);
        }
    }

    static String stringAt(long address) {
        return address == 0
                ? ""
                : new String(Native.MEMORY.getZeroTerminatedByteArray(address), StandardCharsets.UTF_8);
    }

    static long symbol(String name) {
        return Library.getDefault().getSymbolAddress(name);
    }

    /** One thread's pair of {@code struct iovec}. */
    private static final class Vectors {
        static final long FUNCTION = symbol("process_vm_readv");
        static final ThreadLocal<Vectors> OWN = ThreadLocal.withInitial(Vectors::new);

        final ByteBuffer memory = ByteBuffer.allocateDirect(32).order(ByteOrder.nativeOrder());
        final long address = addressOf(memory);
    }

    private static final class Stub {
        static final Optional<String> FAILURE = load();

        private static Optional<String> load() {
            String system = System.getProperty("os.name");
            String processor = System.getProperty("os.arch");
            if (!"Linux".equals(system)
                    || !Set.of("amd64", "aarch64", "ppc64le").contains(processor)) {
                return Optional.of("native calls need Linux on amd64, aarch64 or ppc64le, and this is " + system
                        + " on " + processor);
            }
            try {
                return call("getpid") > 0 ? Optional.empty() : Optional.of("the C library's functions were not found");
            } catch (LinkageError | RuntimeException e) {
                return Optional.of("JNR-FFI's native stub did not load (" + firstLine(e) + "); it needs native access"
                        + " and a writable folder that allows execution: name one with -Djffi.extract.dir");
            }
        }

        private static String firstLine(Throwable failure) {
            Throwable cause = failure;
            while (cause.getMessage() == null && cause.getCause() != null) {
                cause = cause.getCause();
            }
            return cause.toString().lines().findFirst().orElse("");
        }
    }
}
