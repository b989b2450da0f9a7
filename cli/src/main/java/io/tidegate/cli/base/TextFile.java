package io.tidegate.cli.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.file.Path;
import org.apache.commons.io.IOUtils;

/** Reads a small file that a person has written. */
public final class TextFile {
    private static final int LIMIT = 1 << 20;

    private TextFile() {}

    /** Returns its text, with every line ended by LF. */
    public static String read(Path file) {
        try (InputStream in = TextInput.open(file)) {
            var decoded = new StringWriter();
            if (IOUtils.copyLarge(TextInput.decode(in, UTF_8), decoded, 0, LIMIT + 1) > LIMIT) {
                throw new InputException(file + ": over 1 MiB, which is too large for a file of this kind");
            }
            String text = decoded.toString().replace("\r\n", "\n").replace('\r', '\n');
            int broken = text.indexOf(0) >= 0 ? text.indexOf(0) : TextInput.undecodableAt(text);
            if (broken >= 0) {
                throw fault(file, text.substring(0, broken), "not UTF-8; save the file as UTF-8");
            }
            return text;
        } catch (IOException e) {
            throw new InputException(file + ": " + Messages.reason(e));
        }
    }

    /** Returns an error that points at what follows the text {@code before}. */
    static InputException fault(Path file, String before, String cause) {
        long line = before.chars().filter(c -> c == '\n').count() + 1;
        return fault(file, line, before.length() - before.lastIndexOf('\n'), cause);
    }

    static InputException fault(Path file, long line, int column, String cause) {
        return new InputException(file + ", line " + line + ", column " + column + ": " + cause);
    }
}
