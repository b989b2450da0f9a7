package io.tidegate.fabric.nativecalls;

import java.util.Locale;
import jnr.ffi.LibraryLoader;
import jnr.ffi.mapper.FunctionMapper;

/**
 * Binds an interface to a library's symbols, so that the method {@code fiGetinfo} calls {@code fi_getinfo}.
 *
 * <p>No function may take six numbers and nothing else: on x86-64, JNR-FFI 2.3.7 then passes garbage as the sixth. One
 * array or string among them avoids the stub that is at fault.
 */
final class Symbols {
    private static final FunctionMapper SNAKE_CASE =
            (method, context) -> method.replaceAll("(?=[A-Z])", "_").toLowerCase(Locale.ROOT);

    private Symbols() {}

    /** A function that the library lacks throws {@link UnsatisfiedLinkError} when it is called. */
    static <T> T bind(Class<T> functions, String library) {
        return LibraryLoader.create(functions)
                .mapper(SNAKE_CASE)
                .failImmediately()
                .load(library);
    }
}
