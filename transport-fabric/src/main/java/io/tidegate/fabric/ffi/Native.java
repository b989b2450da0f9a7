package io.tidegate.fabric.ffi;

import com.kenai.jffi.CallContext;
import com.kenai.jffi.CallingConvention;
import com.kenai.jffi.HeapInvocationBuffer;
import com.kenai.jffi.Invoker;
import com.kenai.jffi.LastError;
import com.kenai.jffi.MemoryIO;
import com.kenai.jffi.Type;
import java.util.Arrays;

/**
 * Calls C functions by address, with word-sized arguments. Initialising this class loads jffi's native stub, so
 * {@link Libc#unavailable} comes first. Thread-safe.
 *
 * <p>It uses the invoker and not generated interfaces: libfabric's functions are table entries with no symbol, the
 * invoker allocates nothing for up to six arguments, and it needs no package exported.
 */
final class Native {
    static final MemoryIO MEMORY = MemoryIO.getInstance();

    private static final Invoker INVOKER = Invoker.getInstance();
    private static final LastError ERRNO = LastError.getInstance();
    private static final CallContext THREE = context(3, false);
    private static final CallContext FOUR = context(4, false);
    private static final CallContext SIX = context(6, false);
    private static final CallContext SIX_WITH_ERRNO = context(6, true);

    private Native() {}

    static long call(long function, long a, long b, long c) {
        return INVOKER.invokeN3(THREE, function, a, b, c);
    }

    static long call(long function, long a, long b, long c, long d) {
        return INVOKER.invokeN4(FOUR, function, a, b, c, d);
    }

    static long call(long function, long a, long b, long c, long d, long e, long f) {
        return INVOKER.invokeN6(SIX, function, a, b, c, d, e, f);
    }

    static long callKeepingErrno(long function, long a, long b, long c, long d, long e, long f) {
        return INVOKER.invokeN6(SIX_WITH_ERRNO, function, a, b, c, d, e, f);
    }

    /** Takes any number of arguments, keeps errno, and allocates. */
    static long callCold(long function, long... arguments) {
        CallContext context = context(arguments.length, true);
        var buffer = new HeapInvocationBuffer(context);
        for (long argument : arguments) {
            buffer.putLong(argument);
        }
        return INVOKER.invokeLong(context, function, buffer);
    }

    /** Returns this thread's errno, as the last call that keeps it left it. */
    static int errno() {
        return ERRNO.get();
    }

    private static CallContext context(int arguments, boolean keepErrno) {
        var types = new Type[arguments];
        Arrays.fill(types, Type.SINT64);
        return CallContext.getCallContext(Type.SINT64, types, CallingConvention.DEFAULT, keepErrno);
    }
}
