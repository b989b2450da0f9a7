package io.tidegate;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.internal.base.Text;
import java.net.URLDecoder;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a manager that listens: its addresses, or a file that holds them. Immutable.
 *
 * <p>A listener's own contact also names its host and its run, and reaches that run alone. To reach whichever run is
 * there, use a contact file or a bare address. Bad input throws {@link AttrException}.
 */
public final class Contact {
    private static final Key<List<String>> ADDRESS = Key.text("address").list();
    private static final List<Key<String>> DETAILS = List.of(Key.text("run"), Key.text("host"));
    private static final Pattern HOST_AND_PORT = Pattern.compile("(\\[[^\\]/\\s]+]|[^\\[\\]/\\\\\\s=+]*):([0-9]+)");
    private static final String UNIX = "unix:";
    private static final String SCHEME = "tidegate:";
    private static final String VERSION = "1";
    private static final int MAX_ADDRESSES = 64;
    private static final int MAX_VALUE_LENGTH = 512;

    private final AttrList attributes;
    private final @Nullable Path file;

    private final boolean folder;

    private Contact(AttrList attributes, @Nullable Path file) {
        this(attributes, file, false);
    }

    private Contact(AttrList attributes, @Nullable Path file, boolean folder) {
        this.folder = folder;
        this.attributes = attributes;
        this.file = file;
    }

    /**
     * Reads {@code host:port}, {@code [IPv6]:port}, {@code unix:PATH} or the one line that {@link #toString} gives.
     * Anything else is the path of a contact file, as for {@link #of(Path)}; or if it ends in a slash, of a {@link #folder}. */
    public static Contact parse(String text) {
        String line = text.strip();
        if (line.isEmpty() || hasControls(line)) {
            throw new AttrException("a contact is one line: host:port, unix:PATH, a contact string or a file's path");
        }
        if (line.startsWith(UNIX) || HOST_AND_PORT.matcher(line).matches()) {
            return of(AttrList.empty().with(ADDRESS, List.of(line)));
        }
        if (line.startsWith(SCHEME)) {
            return parseLine(line.substring(SCHEME.length()));
        }
        try {
            return line.endsWith("/") ? folder(Path.of(text)) : of(Path.of(text));
        } catch (InvalidPathException e) {
            throw new AttrException("the contact '" + line + "' is neither an address nor a path: " + e.getReason());
        }
    }

    /** {@return the contact in a file, which is read at each attempt to dial and need not exist yet} */
    public static Contact of(Path file) {
        Path absolute = file.toAbsolutePath();
        // Folding ".." away would change the meaning of a path that passes through a symbolic link.
        return new Contact(AttrList.empty(), absolute.toString().contains("..") ? absolute : absolute.normalize());
    }

    /**
     * Returns the contact of every listener whose file is in a folder and is named {@code *.contact}, for a subscription. The
     * folder need not exist yet.
     */
    public static Contact folder(Path folder) {
        return new Contact(AttrList.empty(), of(folder).file, true);
    }

    /** {@return the contact by which a subscription reaches its own manager, with no socket} */
    public static Contact self() {
        return of(AttrList.empty().with(ADDRESS, List.of("self")));
    }

    /** * Returns the contact with these attributes: {@code address} (one, or a list with the best first), and optionally
     * {@code run} and {@code host}. Others are ignored.
     */
    public static Contact of(AttrList attributes) {
        List<String> addresses = attributes.find(ADDRESS).orElse(List.of());
        if (addresses.isEmpty() || addresses.size() > MAX_ADDRESSES) {
            throw new AttrException("a contact needs 1 to " + MAX_ADDRESSES
                    + " addresses, as in address=node7:7000, but has " + addresses.size());
        }
        addresses.forEach(Contact::checkAddress);
        AttrList known = AttrList.empty().with(ADDRESS, addresses);
        for (Key<String> key : DETAILS) {
            Optional<String> value = attributes.find(key);
            if (value.isPresent()) {
                checkValue(key.name(), value.get());
                known = known.with(key, value.get());
            }
        }
        return new Contact(known, null);
    }

    /** {@return whether this is a {@link #folder}} */
    public boolean isFolder() {
        return folder;
    }

    /** {@return the absolute path of the contact file or the folder, if this contact is one} */
    public Optional<Path> file() {
        return Optional.ofNullable(file);
    }

    /** {@return the attributes, as for {@link #of(AttrList)}; empty if this contact is a file} */
    public AttrList attributes() {
        return attributes;
    }

    /** {@return one line that {@link #parse} reads back; a listener's own contact needs no quoting in a shell} */
    @Override
    public String toString() {
        if (file != null) {
            return folder ? file + "/" : file.toString();
        }
        List<String> addresses = attributes.get(ADDRESS);
        String first = addresses.get(0);
        if (attributes.names().size() == 1
                && addresses.size() == 1
                && first.equals(Text.printable(first))
                && (first.startsWith(UNIX) || HOST_AND_PORT.matcher(first).matches())) {
            return first;
        }
        var line = new StringBuilder(SCHEME + VERSION);
        for (Key<String> key : DETAILS) {
            attributes.find(key).ifPresent(value -> appendField(line, key.name(), value));
        }
        addresses.forEach(address -> appendField(line, ADDRESS.name(), address));
        return line.toString();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Contact that
                && attributes.equals(that.attributes)
                && Objects.equals(file, that.file)
                && folder == that.folder;
    }

    @Override
    public int hashCode() {
        return Objects.hash(attributes, file);
    }

    private static Contact parseLine(String line) {
        List<String> fields = List.of(line.split("\\+", -1));
        if (!fields.get(0).equals(VERSION)) {
            throw new AttrException("this Tidegate reads contact strings that begin '" + SCHEME + VERSION
                    + "+'; copy the string again, or upgrade if a newer Tidegate wrote it");
        }
        AttrList attributes = AttrList.empty();
        List<String> addresses = new ArrayList<>();
        for (String field : fields.subList(1, fields.size())) {
            int equals = field.indexOf('=');
            if (equals < 0) {
                throw damaged();
            }
            String name = field.substring(0, equals);
            String value = unescape(field.substring(equals + 1));
            if (name.equals(ADDRESS.name())) {
                addresses.add(value);
            } else if (DETAILS.stream().anyMatch(key -> key.name().equals(name))) {
                attributes = attributes.with(name, value);
            }
        }
        if (addresses.isEmpty()) {
            throw damaged();
        }
        return of(attributes.with(ADDRESS, addresses));
    }

    private static void appendField(StringBuilder line, String name, String value) {
        line.append('+').append(name).append('=');
        for (byte b : value.getBytes(UTF_8)) {
            if (b > 0 && (Character.isLetterOrDigit(b) || "-._:/".indexOf(b) >= 0)) {
                line.append((char) b);
            } else {
                line.append('%').append(HexFormat.of().withUpperCase().toHexDigits(b));
            }
        }
    }

    private static String unescape(String value) {
        try {
            return URLDecoder.decode(value, UTF_8);
        } catch (IllegalArgumentException e) {
            throw damaged();
        }
    }

    private static AttrException damaged() {
        return new AttrException("the contact string is damaged or cut short; copy the whole line again");
    }

    private static void checkAddress(String address) {
        checkValue(ADDRESS.name(), address);
        if (address.equals(UNIX)) {
            throw new AttrException("the contact 'unix:' lacks a path, as in unix:/run/sim.sock");
        }
        Matcher parts = HOST_AND_PORT.matcher(address);
        if (address.startsWith(UNIX) || !parts.matches()) {
            return;
        }
        String host = parts.group(1);
        String port = parts.group(2);
        if (host.isEmpty() || (host.contains(":") && !host.startsWith("["))) {
            throw new AttrException("the contact '" + address
                    + "' needs a host before its port, as in localhost:7000 or, for IPv6, [::1]:7000");
        }
        if (port.length() > 5 || Integer.parseInt(port) < 1 || Integer.parseInt(port) > 65_535) {
            throw new AttrException("the contact '" + address + "' needs a port from 1 to 65535");
        }
    }

    private static void checkValue(String name, String value) {
        if (value.isEmpty()
                || value.length() > MAX_VALUE_LENGTH
                || hasControls(value)
                || !value.equals(value.strip())) {
            throw new AttrException("a contact's " + name + " must be 1 to " + MAX_VALUE_LENGTH
                    + " printable characters, with no space at either end");
        }
    }

    private static boolean hasControls(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isISOControl(text.charAt(i))) {
                return true;
            }
        }
        return false;
    }
}
