package io.tidegate.cli.base;

import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that set a manager's attributes. Filled in by the parser, then read on the same thread. */
public final class ManagerOptions {
    @Option(
            names = "--attrs",
            paramLabel = "TEXT",
            description = "Attributes, as in 'transport=socket, peer-timeout=30s'. May be repeated; the last wins.")
    List<String> attrs = new ArrayList<>();

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "Attributes, in JSON or YAML. --attrs overrides them.")
    @Nullable
    Path config;

    /** Returns the attributes of the file, overridden by those on the command line. */
    public AttrList settings() {
        AttrList settings = config == null ? AttrList.empty() : ConfigFile.read(config);
        for (String text : attrs) {
            try {
                settings = settings.merge(AttrList.parse(text));
            } catch (AttrException e) {
                throw new InputException("--attrs: " + e.getMessage());
            }
        }
        return settings;
    }

    /** As {@link #settings}, for a command that only sends, where a pull schedule would do nothing. */
    public AttrList senderSettings(String receivingCommand) {
        AttrList settings = settings();
        for (String name : settings.names()) {
            if (name.startsWith("pull.")) {
                throw new InputException(name + " has no effect on a command that only sends: the receiver decides when"
                        + " data is pulled, so give it to 'tidegate " + receivingCommand + "'");
            }
        }
        return settings;
    }
}
