package io.tidegate.cli.text;

import io.tidegate.cli.base.InputException;
import java.nio.charset.Charset;
import picocli.CommandLine.Option;

/** The option that names the input's encoding. Filled in by the parser, then read on the same thread. */
public final class EncodingOption {
    @Option(
            names = "--encoding",
            paramLabel = "NAME",
            description = "The input's encoding, such as windows-1252, if it has no byte order mark. Default: UTF-8.")
    String name = "UTF-8";

    /** Returns the encoding that was named. */
    public Charset charset() {
        try {
            return Charset.forName(name);
        } catch (IllegalArgumentException unknown) {
            throw new InputException("--encoding: there is no encoding '" + name
                    + "'; give a name such as windows-1252, ISO-8859-15, Shift_JIS or UTF-16LE");
        }
    }
}
