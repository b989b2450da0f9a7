package io.tidegate.cli.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that set a manager's attributes. Filled in by the parser, then read on the same thread. */
public final class ManagerOptions {
    private static final int CONFIG_LIMIT = 1 << 20;

    @Option(
            names = "--attrs",
            paramLabel = "TEXT",
            description = "Attributes, as in 'transport=socket, peer-timeout=30s'. May be repeated; the last wins.")
    List<String> attrs = new ArrayList<>();

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "Attributes, as one JSON object. --attrs overrides them.")
    @Nullable
    Path config;

    /** Returns the attributes of the file, overridden by those on the command line. */
    public AttrList settings() {
        AttrList settings = config == null ? AttrList.empty() : read(config);
        for (String text : attrs) {
            try {
                settings = settings.merge(AttrList.parse(text));
            } catch (AttrException e) {
                throw new InputException("--attrs: " + e.getMessage());
            }
        }
        return settings;
    }

    private static AttrList read(Path file) {
        try (InputStream in = new Utf8Input(Utf8Input.open(file))) {
            byte[] bytes = in.readNBytes(CONFIG_LIMIT + 1);
            if (bytes.length > CONFIG_LIMIT) {
                throw new InputException(file + ": over 1 MiB, which is too large for a list of attributes");
            }
            return AttrList.fromJson(
                    UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString());
        } catch (CharacterCodingException e) {
            throw new InputException(file + ": not valid UTF-8; save the file as UTF-8");
        } catch (IOException e) {
            throw new InputException(file + ": " + Messages.reason(e));
        } catch (AttrException e) {
            throw new InputException(file + ": " + e.getMessage());
        }
    }
}
