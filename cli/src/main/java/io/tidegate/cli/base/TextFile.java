package io.tidegate.cli.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.file.Path;

/** Reads a small file that a person has written. */
public final class TextFile {
    private static final int LIMIT = 1 << 20;

    private TextFile() {}

    /** Returns its text, with every line ended by LF. */
    public static String read(Path file) {
        try (InputStream in = new Utf8Input(Utf8Input.open(file))) {
            byte[] bytes = in.readNBytes(LIMIT + 1);
            if (bytes.length > LIMIT) {
                throw new InputException(file + ": over 1 MiB, which is too large for a file of this kind");
            }
            CharBuffer chars = CharBuffer.allocate(bytes.length);
            boolean broken = UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(bytes), chars, true)
                    .isError();
            String text = chars.flip().toString().replace("\r\n", "\n").replace('\r', '\n');
            if (broken || text.indexOf(0) >= 0) {
                throw fault(
                        file, broken ? text : text.substring(0, text.indexOf(0)), "not UTF-8; save the file as UTF-8");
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
