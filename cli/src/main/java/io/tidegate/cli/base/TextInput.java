package io.tidegate.cli.base;

import static org.apache.commons.io.ByteOrderMark.UTF_16BE;
import static org.apache.commons.io.ByteOrderMark.UTF_16LE;
import static org.apache.commons.io.ByteOrderMark.UTF_32BE;
import static org.apache.commons.io.ByteOrderMark.UTF_32LE;

import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** Opens the user's input as text. */
public final class TextInput {
    /**
     * Stands for bytes that do not decode: half a surrogate pair, which no valid input gives. A decoder that threw would
     * lose the text before them, and so the events before them and the line's number.
     */
    private static final char UNDECODABLE = '\uDC00';

    /** Looking for a mark waits for as many bytes as the longest has, and a pipe's first event may have only three. */
    private static final ByteOrderMark[] SHORT_MARKS = {ByteOrderMark.UTF_8, UTF_16LE, UTF_16BE};

    private static final ByteOrderMark[] LONG_MARKS = {UTF_32LE, UTF_32BE};

    private TextInput() {}

    /** Opens a file that the user named. */
    public static InputStream open(Path file) {
        if (Files.isDirectory(file)) {
            throw new InputException("cannot read " + file + ": it is a folder");
        }
        try {
            // The first gives the better reason for a failure; only the second can tell how much a pipe holds.
            return Files.isRegularFile(file) || !Files.isReadable(file)
                    ? Files.newInputStream(file)
                    : new FileInputStream(file.toFile());
        } catch (IOException e) {
            throw new InputException("cannot read " + file + ": " + Messages.reason(e));
        }
    }

    /**
     * Decodes as the byte order mark says, for which it waits, or with none as {@code encoding}. The caller checks the
     * text with {@link #undecodableAt}.
     */
    public static InputStreamReader decode(InputStream source, Charset encoding) throws IOException {
        // Reading on through BOMInputStream would wait for more than a pipe's first three bytes.
        var bytes = new BufferedInputStream(source);
        bytes.mark(Integer.BYTES);
        ByteOrderMark mark = BOMInputStream.builder()
                .setInputStream(bytes)
                .setByteOrderMarks(encoding.name().contains("UTF-32") ? LONG_MARKS : SHORT_MARKS)
                .get()
                .getBOM();
        bytes.reset();
        bytes.skipNBytes(mark == null ? 0 : mark.length());
        return new InputStreamReader(
                bytes,
                (mark == null ? encoding : Charset.forName(mark.getCharsetName()))
                        .newDecoder()
                        .onMalformedInput(CodingErrorAction.REPLACE)
                        .onUnmappableCharacter(CodingErrorAction.REPLACE)
                        .replaceWith(String.valueOf(UNDECODABLE)));
    }

    /** Returns the index at which the bytes were not valid in their encoding, or -1. */
    public static int undecodableAt(String text) {
        int at = text.indexOf(UNDECODABLE);
        while (at > 0 && Character.isHighSurrogate(text.charAt(at - 1))) {
            at = text.indexOf(UNDECODABLE, at + 1);
        }
        return at;
    }
}
