package io.tidegate.fabric.nativecalls;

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
 * <p>Most of libfabric's functions are entries in its objects' tables, with no symbol for {@link Symbols} to bind. The
 * invoker allocates nothing for up to six arguments.
 */
final class Native {
    static final MemoryIO MEMORY = MemoryIO.getInstance();

    private static final Invoker INVOKER = Invoker.getInstance();
    private static final LastError ERRNO = LastError.getInstance();
    private static final CallContext THREE = context(3);
    private static final CallContext FOUR = context(4);
    private static final CallContext SIX = context(6);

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

    /** Takes any number of arguments, and allocates. */
    static long callCold(long function, long... arguments) {
        CallContext context = context(arguments.length);
        var buffer = new HeapInvocationBuffer(context);
        for (long argument : arguments) {
            buffer.putLong(argument);
        }
        return INVOKER.invokeLong(context, function, buffer);
    }

    /** Returns this thread's errno, as its last call of a bound function left it. */
    static int errno() {
        return ERRNO.get();
    }

    private static CallContext context(int arguments) {
        var types = new Type[arguments];
        Arrays.fill(types, Type.SINT64);
        return CallContext.getCallContext(Type.SINT64, types, CallingConvention.DEFAULT, false);
    }
}
