package io.tidegate.tests.failures;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Child;
import io.tidegate.tests.support.Rig;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A manager in a new JVM, whose heap, privileges and folders the test chooses. The test's thread owns it. */
final class Tenant implements AutoCloseable {
    final Child process;
    private String contact;

    Tenant(AttrList settings) {
        this(settings, UnaryOperator.identity());
    }

    Tenant(AttrList settings, UnaryOperator<Child.Builder> surroundings) {
        process = surroundings
                .apply(Child.java(TenantMain.class, settings.toString()))
                .start();
    }

    /** Runs one of {@link TenantMain}'s commands, and returns its answer. */
    String ask(Object... words) {
        return answer(TenantMain.DONE, words);
    }

    long count(Object... words) {
        return Long.parseLong(ask(words));
    }

    /** Runs a command that must fail, and returns the exception's text. */
    String refusal(Object... words) {
        return answer(TenantMain.FAILED, words);
    }

    /** Listens, unless it does already, and returns the contact. */
    String listen(Rig rig) {
        if (contact == null) {
            contact = ask("listen", rig.address(rig.route));
        }
        return contact;
    }

    /** Publishes to a new subscription of the receiver's, and asserts that the rig's route carries it. */
    void feed(Tenant receiver, Rig rig) {
        receiver.ask("subscribe", "loads", "");
        assertThat(ask("publish", "loads", receiver.listen(rig))).isEqualTo(rig.route.transport);
    }

    /** Sends one block, and asserts that the receiver finds the same length and checksum. */
    void deliver(Tenant receiver, long bytes) {
        String sent = ask("send", bytes);
        assertThat(receiver.ask("last")).isEqualTo(sent).startsWith(bytes + " bytes");
    }

    private String answer(String expected, Object... words) {
        process.writeLine(Stream.of(words).map(String::valueOf).collect(Collectors.joining("\t")));
        String answer = process.awaitOut(
                line -> line.startsWith(TenantMain.DONE) || line.startsWith(TenantMain.FAILED), TenantMain.PATIENCE);
        if (!answer.startsWith(expected)) {
            throw process.failure("answered " + words[0] + " with " + answer);
        }
        return answer.substring(expected.length());
    }

    /** Lets it exit by itself, so that it removes its files. */
    @Override
    public void close() {
        try (process) {
            if (process.isAlive()) {
                process.closeInput().awaitSuccess();
            }
        }
    }
}
