package io.tidegate.tests.evpath;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tidegate.tests.support.Child;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Builds and runs C programs on the real library, whose folder {@code TIDEGATE_TEST_EVPATH} names. */
final class RealEvpath {
    private static final Path ROOT = Path.of(System.getProperty("tidegate.root"));
    static final Path EXAMPLES = ROOT.resolve("examples/src/main/c");

    private RealEvpath() {}

    /** Skips the calling tests where the library is missing, and fails them under {@code CI=true}. */
    static Path compile(Path source, Path folder) {
        String libraries = System.getenv().getOrDefault("TIDEGATE_TEST_EVPATH", "");
        String missing = "the tests against the real EVPath need TIDEGATE_TEST_EVPATH; scripts/test sets it up";
        assertThat(libraries.isEmpty() && "true".equals(System.getenv("CI")))
                .as(missing)
                .isFalse();
        assumeTrue(!libraries.isEmpty(), missing);
        Path program = folder.resolve(source.getFileName().toString().replace(".c", ""));
        Child.command(
                        "cc",
                        "-O1",
                        "-Wall",
                        "-Werror",
                        "-I" + EXAMPLES,
                        source.toString(),
                        "-o",
                        program.toString(),
                        "-L" + libraries,
                        "-Wl,-rpath," + libraries,
                        "-ladios2_evpath",
                        "-ladios2_atl")
                .start()
                .awaitSuccess();
        return program;
    }

    /** Without these variables, the library would look for its atom and format servers on other hosts. */
    static Child run(Path program, String... arguments) {
        return Child.command(Stream.concat(Stream.of(program.toString()), Stream.of(arguments))
                        .toArray(String[]::new))
                .env("ATOM_SERVER_HOST", "http://127.0.0.1:9/")
                .env("ADIOS2_IP", "127.0.0.1")
                .env("CMSelfFormats", "1")
                .env("FORMAT_SERVER_HOST", "127.0.0.1")
                .start();
    }
}
