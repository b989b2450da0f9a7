package io.tidegate.tests.failures;

import static io.tidegate.tests.support.Shape.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import io.tidegate.tests.support.Child;
import org.junit.jupiter.api.TestInfo;

/** A mount namespace with a small {@code /dev/shm} of its own, as a container has. A process keeps it alive. */
final class SmallFolder implements AutoCloseable {
    private final Child keeper;
    private final int mebibytes;

    /** Skips the test if this user may not make namespaces. */
    SmallFolder(int mebibytes, TestInfo test) {
        this.mebibytes = mebibytes;
        String script = "exec 2>&1; exec unshare --user --map-root-user --mount sh -c 'mount -t tmpfs -o size="
                + mebibytes + "m small /dev/shm && echo mounted && exec cat'";
        keeper = Child.command("sh", "-c", script).start();
        String outcome = keeper.awaitOut("");
        if (!outcome.startsWith("mounted")) {
            keeper.close();
            String message = "Skipped " + test.getTestMethod().orElseThrow().getName()
                    + ": it needs a mount namespace: " + outcome;
            // Maven counts skipped tests, but does not show their reasons.
            System.err.println(message);
            abort(message);
        }
    }

    Child.Builder enter(Child.Builder command) {
        return command.under(
                "nsenter", "--target=" + keeper.pid(), "--user", "--mount", "--wd", "--preserve-credentials");
    }

    /** Takes all the room that is left. */
    void fill() {
        assertThat(run("head -c " + (mebibytes + 1L) * MIB + " /dev/zero >> /dev/shm/filler; stat -f -c %a /dev/shm"))
                .as("free blocks")
                .isEqualTo("0\n");
    }

    String run(String script) {
        try (Child shell = enter(Child.command("sh", "-c", script)).start()) {
            return shell.awaitSuccess().out();
        }
    }

    @Override
    public void close() {
        keeper.close();
    }
}
