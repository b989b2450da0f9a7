package io.tidegate.cli.stage;

import io.tidegate.cli.base.Messages;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;

/** Names, once each, the things that the sender leaves out or finds changed. The sender's thread owns it. */
final class Omissions {
    private final Set<Path> named = new HashSet<>();
    private final Totals totals;

    Omissions(Totals totals) {
        this.totals = totals;
    }

    void cannotSend(Path path, String reason) {
        add(path, "cannot send " + Names.show(path) + ": " + reason);
    }

    void cannotRemove(Path path, String reason) {
        add(path, "did not remove " + Names.show(path) + ": " + reason);
    }

    void changed(Path path, String how) {
        add(path, Names.show(path) + " " + how + " during the transfer; send again once the source is at rest");
    }

    private void add(Path path, String message) {
        if (named.add(path)) {
            totals.failed++;
            Messages.say(message);
        }
    }
}
