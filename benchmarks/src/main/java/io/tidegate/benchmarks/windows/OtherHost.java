package io.tidegate.benchmarks.windows;

import io.tidegate.Contact;
import java.io.BufferedWriter;
import java.io.EOFException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** Runs a {@link Stager} in its namespace, and directs it through pipes, off the link. One thread owns it. */
final class OtherHost implements AutoCloseable {
    private final Process process;
    private final String address;
    private final int port;

    OtherHost(Path namespace, String address) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String classPath = System.getProperty("java.class.path");
        this.address = address;
        this.process = new ProcessBuilder(
                        "nsenter", "--net=" + namespace, java, "-cp", classPath, Stager.class.getName(), address)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        this.port = Integer.parseInt(answer());
    }

    PlainSocket connectForeground() throws IOException {
        return PlainSocket.connect(address, port);
    }

    Contact openManager(String settings) throws IOException {
        BufferedWriter input = process.outputWriter(StandardCharsets.UTF_8);
        input.write(settings + "\n");
        input.flush();
        return Contact.parse(answer());
    }

    @Override
    public void close() throws IOException {
        process.getOutputStream().close();
        process.onExit().completeOnTimeout(process, 5, TimeUnit.SECONDS).join().destroyForcibly();
    }

    private String answer() throws IOException {
        String line = process.inputReader(StandardCharsets.UTF_8).readLine();
        if (line == null) {
            throw new EOFException("the stager exited; its own message is above");
        }
        return line;
    }
}
