package io.tidegate.fabric.nativecalls;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.Set;
import jnr.ffi.LibraryLoader;

/** The C library. Call nothing else here unless {@link #unavailable} is empty. Thread-safe. */
public final class Libc {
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
        long[] local = {localAddress, length};
        long[] remote = {remoteAddress, length};
        long result = functions().processVmReadv(pid, local, 1, remote, 1, 0);
        return result < 0 ? -Native.errno() : result;
    }

    /** The same the other way. */
    public static long processVmWrite(int pid, long localAddress, long remoteAddress, long length) {
        long result = functions()
                .processVmWritev(pid, new long[] {localAddress, length}, 1, new long[] {remoteAddress, length}, 1, 0);
        return result < 0 ? -Native.errno() : result;
    }

    /** Returns how many bytes this process may lock, or {@link Long#MAX_VALUE} if there is no limit. */
    public static long lockedMemoryLimit() {
        var limits = new NativeBuffer(16);
        functions().getrlimit(Abi.RLIMIT_MEMLOCK, limits.address);
        long soft = limits.bytes.getLong(0);
        return soft < 0 ? Long.MAX_VALUE : soft;
    }

    /** Tells whether the kernel lets this process call {@code userfaultfd}. */
    public static boolean allowsUserfaultfd() {
        int number = switch (System.getProperty("os.arch")) {
            case "aarch64" -> 282;
            case "ppc64le" -> 364;
            default -> 323;
        };
        int descriptor = (int) functions().syscall(number, 0);
        return descriptor >= 0 && functions().close(descriptor) == 0;
    }

    /** Sets a variable in the environment that native code sees. One that is set already is replaced only if asked. */
    public static void setVariable(String name, String value, boolean replace) {
        functions().setenv(name, value, replace ? 1 : 0);
    }

    static CFunctions functions() {
        return Bound.FUNCTIONS;
    }

    static String stringAt(long address) {
        return address == 0
                ? ""
                : new String(Native.MEMORY.getZeroTerminatedByteArray(address), StandardCharsets.UTF_8);
    }

    private static final class Bound {
        static final CFunctions FUNCTIONS = Symbols.bind(CFunctions.class, LibraryLoader.DEFAULT_LIBRARY);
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
                // The first call of all, which loads both jffi's stub and the bindings.
                lockedMemoryLimit();
                return Optional.empty();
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
