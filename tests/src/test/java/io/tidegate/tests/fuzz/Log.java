package io.tidegate.tests.fuzz;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Collects what is logged until it is closed. */
final class Log implements AutoCloseable {
    private final PrintStream before = System.err;
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    Log() {
        System.setErr(new PrintStream(bytes, true, StandardCharsets.UTF_8));
    }

    /** Returns this thread's lines, and those of no thread, such as a peer may have forged. */
    List<String> lines() {
        String own = "[" + Thread.currentThread().getName() + "] ";
        return bytes.toString(StandardCharsets.UTF_8)
                .lines()
                .filter(line -> line.startsWith(own) || !line.startsWith("["))
                .toList();
    }

    @Override
    public void close() {
        System.setErr(before);
    }
}
