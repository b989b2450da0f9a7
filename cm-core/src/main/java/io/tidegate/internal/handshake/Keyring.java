package io.tidegate.internal.handshake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;

/** Finds the key that some settings ask for, and reads each file once. Thread-safe; it may block on a disk. */
final class Keyring {
    private static final String VARIABLE = "TIDEGATE_KEY";
    private static final String SECOND_VARIABLE = "TIDEGATE_SECOND_KEY";
    private static final String REMEDY = "name a key with key-file=PATH or " + VARIABLE + ", or set auth=none";
    private static final int MAX_BYTES = 64 << 10;
    private static final char UNDECODED = 0xfffd;
    private static final byte[] BOM = {(byte) 0xef, (byte) 0xbb, (byte) 0xbf};

    private final Map<String, String> environment;
    private final Map<Path, SharedKey> loaded = new HashMap<>();

    Keyring(Map<String, String> environment) {
        this.environment = environment;
    }

    synchronized SharedKey keyFor(AttrList settings) {
        if (settings.get(HandshakeKeys.AUTH) == HandshakeKeys.Auth.NONE) {
            return SharedKey.NONE;
        }
        SharedKey first = given(settings.find(HandshakeKeys.KEY_FILE), VARIABLE)
                .orElseGet(() ->
                        loaded.computeIfAbsent(home().resolve(".tidegate").resolve("key"), Keyring::readOrCreate));
        return given(settings.find(HandshakeKeys.SECOND_KEY_FILE), SECOND_VARIABLE)
                .map(first::or)
                .orElse(first);
    }

    private Optional<SharedKey> given(Optional<Path> file, String variable) {
        if (file.isPresent()) {
            return Optional.of(loaded.computeIfAbsent(file.get().toAbsolutePath(), Keyring::read));
        }
        String text = environment.get(variable);
        // The JVM reads every byte that the locale lacks as this one character, which would leave little secret.
        if (text != null && text.indexOf(UNDECODED) >= 0) {
            throw new TidegateException("the key in the variable " + variable
                    + " has bytes that this locale cannot decode; use only ASCII, or name a key with key-file=PATH");
        }
        return Optional.ofNullable(text).map(secret -> trim(secret.getBytes(UTF_8), "the variable " + variable));
    }

    private Path home() {
        String home = environment.getOrDefault("HOME", "");
        Path path = Path.of(home.isEmpty() ? System.getProperty("user.home", "") : home);
        // The JDK reports "?" for a user with no account entry, which is common in containers.
        if (!path.isAbsolute()) {
            throw new TidegateException("cannot keep a key in the home folder '" + path
                    + "', which is not an absolute path; set HOME, " + REMEDY);
        }
        return path;
    }

    private static SharedKey readOrCreate(Path file) {
        try {
            if (!Files.exists(file)) {
                create(file);
            }
        } catch (IOException e) {
            throw new TidegateException(
                    "cannot create the key file " + file + ": " + Faults.describe(e) + "; " + REMEDY, e);
        }
        warnIfExposed(file);
        return read(file);
    }

    /** A copied key may have lost its mode. It is still used, as some file systems cannot keep modes. */
    private static void warnIfExposed(Path file) {
        try {
            String mode = PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
            if (!mode.endsWith("------")) {
                Faults.LOG.warn("The key file has mode {}, so other users may get in; run chmod 600 {}", mode, file);
            }
        } catch (IOException | UnsupportedOperationException e) {
            Faults.LOG.debug("Cannot tell the mode of {}", file, e);
        }
    }

    private static void create(Path file) throws IOException {
        Path folder = file.resolveSibling("");
        if (!Files.isDirectory(folder)) {
            if (folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
                Files.createDirectories(
                        folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            } else {
                Files.createDirectories(folder);
            }
        }
        // A temporary file has mode 0600 from its first moment.
        Path draft = Files.createTempFile(folder, "key", ".tmp");
        try {
            try (FileChannel out = FileChannel.open(draft, WRITE)) {
                ByteBuffer text = UTF_8.encode(HexFormat.of().formatHex(Crypto.random(32)) + "\n");
                while (text.hasRemaining()) {
                    out.write(text);
                }
                out.force(true);
            }
            publish(draft, file);
        } catch (FileAlreadyExistsException e) {
            Faults.LOG.debug("Another process created {} first", file);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /** A link, unlike a rename, never replaces the key of a process that won the race. */
    private static synchronized void publish(Path draft, Path file) throws IOException {
        try {
            Files.createLink(file, draft);
        } catch (FileAlreadyExistsException e) {
            throw e;
        } catch (UnsupportedOperationException | FileSystemException noLinks) {
            try (FileChannel guard = FileChannel.open(file.resolveSibling("key.lock"), CREATE, WRITE)) {
                guard.lock();
                Files.move(draft, file);
            }
        }
    }

    private static SharedKey read(Path file) {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes(MAX_BYTES + 1);
        } catch (IOException e) {
            throw new TidegateException(
                    "cannot read the key file " + file + ": " + Faults.describe(e) + "; " + REMEDY, e);
        }
        if (bytes.length > MAX_BYTES) {
            throw new TidegateException("the key file " + file + " is over 64 KiB, too large for a key; " + REMEDY);
        }
        return trim(bytes, "the file " + file);
    }

    private static SharedKey trim(byte[] bytes, String source) {
        boolean marked = bytes.length >= BOM.length && Arrays.equals(bytes, 0, BOM.length, BOM, 0, BOM.length);
        int from = marked ? BOM.length : 0;
        int to = bytes.length;
        while (from < to && isSpace(bytes[from])) {
            from++;
        }
        while (from < to && isSpace(bytes[to - 1])) {
            to--;
        }
        if (from == to) {
            throw new TidegateException("the key in " + source
                    + " is empty; put the same secret text there at both ends, or set auth=none");
        }
        return new SharedKey(Arrays.copyOfRange(bytes, from, to), source);
    }

    private static boolean isSpace(byte b) {
        return b == ' ' || (b >= '\t' && b <= '\r');
    }
}
