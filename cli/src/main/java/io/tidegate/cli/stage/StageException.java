package io.tidegate.cli.stage;

import io.tidegate.TidegateException;
import io.tidegate.cli.base.Messages;
import java.io.IOException;
import java.nio.file.Path;

/** Ends one transfer. The message is shown as it is, at both ends. */
final class StageException extends TidegateException {
    private static final long serialVersionUID = 1L;

    StageException(String message) {
        super(message);
    }

    StageException(String action, Path path, IOException cause) {
        super("cannot " + action + " " + Names.show(path) + ": " + Messages.reason(cause), cause);
    }
}
