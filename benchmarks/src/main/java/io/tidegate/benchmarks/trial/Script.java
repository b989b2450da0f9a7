package io.tidegate.benchmarks.trial;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** A Python program beside this class, which runs in a trial's folder. One thread owns it. */
public final class Script implements AutoCloseable {
    /** Names an interpreter that has numpy, ADIOS2 and Tidegate. */
    public static final String PYTHON = "TIDEGATE_BENCH_PYTHON";

    private final Process process;
    private final BufferedReader output;

    public Script(Trial trial, String name, Map<String, String> environment, Object... arguments) throws IOException {
        String python = System.getenv(PYTHON);
        if (python == null) {
            throw new IOException("it needs ADIOS2 from conda-forge, which takes micromamba, mamba or conda on PATH");
        }
        var builder = new ProcessBuilder(python, "-c");
        try (InputStream text = Objects.requireNonNull(Script.class.getResourceAsStream(name), name)) {
            builder.command().add(new String(text.readAllBytes(), UTF_8));
        }
        Stream.of(arguments).map(String::valueOf).forEach(builder.command()::add);

        builder.environment().putAll(environment);
        process = builder.directory(trial.folder().toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        output = process.inputReader(UTF_8);
    }

    /** Sends it a line, and returns the number that it answers with. */
    public long ask() throws IOException {
        process.getOutputStream().write('\n');
        process.getOutputStream().flush();
        return Long.parseLong(Objects.requireNonNull(output.readLine(), "Python has ended"));
    }

    /** Ends its input, and waits for it to succeed. */
    public void finish() throws IOException, InterruptedException {
        process.getOutputStream().close();
        if (process.waitFor() != 0) {
            throw new IOException("Python ended with status " + process.exitValue());
        }
    }

    @Override
    public void close() {
        process.destroyForcibly();
    }
}
