package io.tidegate.fabric.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.kenai.jffi.Library;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import jnr.ffi.LibraryLoader;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Gives each test a fresh copy of a libfabric that stands in for hardware, with two cards named {@code card0} and
 * {@code card1}. A test fails if it has broken a rule of the provider that it asked for. Register this before whatever
 * uses the library, so that it is closed last.
 */
public final class StrictFabric implements BeforeEachCallback, AfterEachCallback {
    /** The library's switches and counters, all 0 at first. */
    public enum Value {
        /** Messages between endpoints vanish, and reads wait. */
        DEAF,
        /** Reads between endpoints wait. */
        HOLDS_READS,
        /** Longer messages between endpoints vanish, as with a wrong MTU. */
        LONGEST_MESSAGE,
        /** The most bytes that may be registered. */
        PIN_LIMIT,
        /** Registering the same memory again gives the same key. */
        CACHES,
        /** Mode bits that the answers demand. */
        EXTRA_MODE,
        /** So many cards, from the first, open but refuse every send. */
        BROKEN,
        /** The bytes that are registered. */
        PINNED,
        /** The bytes that reads have copied. */
        READ_BYTES,
        /** The VNI in the last domain's key. */
        VNI,
        /** How many domains have been opened. */
        DOMAINS,
        /** How many messages have vanished. */
        LOST,
        /** The card with this number, from 1, has been removed. */
        REMOVED
    }

    /** What the library exports for tests. */
    public interface Controls {
        void set(int which, long value);

        long get(int which);

        String violation();
    }

    private static byte[] built;

    private Path file;
    private Library loaded;
    private Controls controls;

    public String library() {
        return file.toString();
    }

    public void set(Value which, long value) {
        controls.set(which.ordinal(), value);
    }

    public long get(Value which) {
        return controls.get(which.ordinal());
    }

    @Override
    public void beforeEach(ExtensionContext context) throws Exception {
        file = Files.write(Files.createTempFile("strict-fabric", ".so"), build());
        // As the product does, so that JNR-FFI finds it in jffi's cache and its symbols stay its own.
        loaded = Library.getCachedInstance(library(), Library.LAZY | Library.LOCAL);
        assertThat(loaded).as(Library.getLastError()).isNotNull();
        controls = LibraryLoader.create(Controls.class)
                .mapper((method, unused) -> "strict_" + method)
                .load(library());
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        Files.delete(file);
        assertThat(controls.violation())
                .as("the provider's rule that was broken")
                .isEmpty();
    }

    private static synchronized byte[] build() throws Exception {
        if (built == null) {
            Path output = Files.createTempFile("strict-fabric", ".so");
            List<String> command = LibfabricCondition.compiler();
            command.addAll(List.of("-shared", "-fPIC", "-Wl,-Bsymbolic", "-o", output.toString(), "-x", "c", "-"));
            Process compiler = new ProcessBuilder(command)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            try (InputStream source = StrictFabric.class.getResourceAsStream("strict-fabric.c");
                    var input = compiler.getOutputStream()) {
                source.transferTo(input);
            }
            assertThat(compiler.waitFor(2, TimeUnit.MINUTES) && compiler.exitValue() == 0)
                    .as("the strict fabric compiles")
                    .isTrue();
            built = Files.readAllBytes(output);
            Files.delete(output);
        }
        return built;
    }
}
