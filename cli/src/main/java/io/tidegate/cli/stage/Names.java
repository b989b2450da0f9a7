package io.tidegate.cli.stage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.tidegate.cli.base.InputException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/**
 * File names as the bytes that they are. A {@code Path} keeps those, but its text loses what the locale cannot spell.
 * Its URI does not.
 */
final class Names {
    static final char UNDECODABLE = 0xfffd;
    private static final int LONGEST = 4096;

    private Names() {}

    /** Returns the last component of a path. */
    static byte[] of(Path path) {
        String text = String.valueOf(path.getFileName());
        if (isAscii(text)) {
            return text.getBytes(US_ASCII);
        }
        String[] components = path.toUri().getRawPath().split("/", 0);
        return unescape(components[components.length - 1]);
    }

    /** Returns a sender's name as a path, if it is one component that leads nowhere but down. */
    static Path component(byte[] name) {
        String text = new String(name, ISO_8859_1);
        if (text.isEmpty()
                || text.length() > LONGEST
                || text.equals(".")
                || text.equals("..")
                || text.indexOf('/') >= 0
                || text.indexOf(0) >= 0) {
            throw new StageException("refused the name '" + text.substring(0, Math.min(text.length(), 80))
                    + "', which is not that of one file or folder");
        }
        return unchecked(text);
    }

    /** Returns a whole path, with every slash that it was made with. */
    static byte[] bytes(Path path) {
        String text = path.toString();
        if (isAscii(text)) {
            return text.getBytes(US_ASCII);
        }
        // A URI is absolute, and ends with a slash if the path leads to a folder.
        String escaped = Path.of("/").resolve(path).toUri().getRawPath();
        boolean added = escaped.endsWith("/") && !text.endsWith("/");
        return unescape(escaped.substring(path.isAbsolute() ? 0 : 1, escaped.length() - (added ? 1 : 0)));
    }

    /** Returns a peer's path, which may lead anywhere. Unlike {@code Path.of}, it keeps a final slash. */
    static Path path(byte[] bytes) {
        String text = new String(bytes, ISO_8859_1);
        if (text.isEmpty() || text.indexOf(0) >= 0) {
            throw new StageException("refused a path that is empty or holds a zero byte");
        }
        boolean absolute = text.startsWith("/");
        String escaped = HexFormat.of().withPrefix("%").formatHex(bytes, absolute ? 1 : 0, bytes.length);
        Path rooted = Path.of(URI.create("file:///" + escaped));
        return absolute ? rooted : rooted.subpath(0, rooted.getNameCount());
    }

    /** Returns the bytes that the process was given for the value of an option. */
    static byte[] argumentBytes(String argument) {
        Charset locale = Charset.forName(System.getProperty("native.encoding"));
        if (argument.indexOf(UNDECODABLE) < 0) {
            return argument.getBytes(locale);
        }
        List<String> originals = commandLine().stream()
                .map(word -> word.replaceFirst("^--[a-z]+=", ""))
                .filter(word -> new String(word.getBytes(ISO_8859_1), locale).equals(argument))
                .distinct()
                .toList();
        if (originals.size() != 1) {
            throw new InputException("'" + argument + "' cannot be spelled in this locale; choose another with LC_ALL");
        }
        return originals.get(0).getBytes(ISO_8859_1);
    }

    /** Returns the paths that arguments name, going back to the process's own bytes where Java has garbled them. */
    static List<Path> arguments(List<String> arguments) {
        var paths = new ArrayList<Path>();
        List<String> originals = null;
        for (String argument : arguments) {
            if (argument.isEmpty()) {
                throw new InputException("a path is empty; for the current folder, give '.'");
            }
            if (argument.indexOf(UNDECODABLE) < 0) {
                paths.add(anchor(Path.of(argument)));
            } else {
                originals = originals == null ? commandLine() : originals;
                paths.add(anchor(takeOriginal(argument, originals)));
            }
        }
        return paths;
    }

    /** Returns a path for a message. */
    static String show(Path path) {
        return "'" + path + "'";
    }

    private static Path takeOriginal(String argument, List<String> originals) {
        Charset locale = Charset.forName(System.getProperty("native.encoding"));
        for (String original : originals) {
            if (new String(original.getBytes(ISO_8859_1), locale).equals(argument)) {
                originals.remove(original);
                Path path = Path.of(original.startsWith("/") ? "/" : "");
                for (String component : original.split("/", 0)) {
                    path = path.resolve(unchecked(component));
                }
                return path;
            }
        }
        throw new InputException("'" + argument + "' cannot be spelled in this locale; name the folder above it");
    }

    private static List<String> commandLine() {
        try {
            return new ArrayList<>(List.of(
                    Files.readString(Path.of("/proc/self/cmdline"), ISO_8859_1).split("\0", 0)));
        } catch (IOException notLinux) {
            return new ArrayList<>();
        }
    }

    /** Java resolves a relative path against the text of the working folder, which may be garbled too. */
    private static Path anchor(Path path) {
        return System.getProperty("user.dir").indexOf(UNDECODABLE) < 0
                ? path
                : Path.of("/proc/self/cwd").resolve(path);
    }

    /** Takes one byte in each character. */
    private static Path unchecked(String name) {
        if (isAscii(name)) {
            return Path.of(name);
        }
        String escaped = HexFormat.of().withPrefix("%").formatHex(name.getBytes(ISO_8859_1));
        return requireNonNull(Path.of(URI.create("file:///" + escaped)).getFileName());
    }

    private static byte[] unescape(String escaped) {
        var bytes = new ByteArrayOutputStream();
        for (int at = 0; at < escaped.length(); ) {
            boolean plain = escaped.charAt(at) != '%';
            bytes.write(plain ? escaped.charAt(at) : HexFormat.fromHexDigits(escaped, at + 1, at + 3));
            at += plain ? 1 : 3;
        }
        return bytes.toByteArray();
    }

    private static boolean isAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) >= 0x80) {
                return false;
            }
        }
        return true;
    }
}
