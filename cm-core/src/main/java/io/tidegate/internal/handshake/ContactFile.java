package io.tidegate.internal.handshake;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.tidegate.Contact;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.internal.base.Text;
import io.tidegate.internal.file.OwnedFile;
import io.tidegate.internal.handshake.OpenFailure.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The contact file's format. Thread-safe; it may block on a disk. */
final class ContactFile {
    static final Key<List<String>> ADDRESS = Key.text("address").list();
    static final Key<String> RUN = Key.text("run");
    static final Key<String> HOST = Key.text("host");

    private static final Key<String> MARK = Key.text("tidegate-contact");
    private static final int VERSION = 1;
    private static final Set<String> FIELDS = Set.of(MARK.name(), ADDRESS.name(), RUN.name(), HOST.name());
    private static final String LINE_START = "tidegate:";
    private static final int MAX_BYTES = 64 << 10;

    private ContactFile() {}

    /** Writes the file, to stay until it is closed or the JVM ends. */
    static OwnedFile write(Path file, Contact contact) {
        Path path = file.toAbsolutePath();
        refuseToOverwriteData(path);
        String json = AttrList.empty()
                .with(MARK.name(), VERSION)
                .merge(contact.attributes())
                .toJson();
        try {
            return OwnedFile.write(path, json + "\n");
        } catch (IOException e) {
            throw new TidegateException(
                    "cannot write the contact file " + path + ": " + Faults.describe(e)
                            + "; set contact-file to a path that can be written",
                    e);
        }
    }

    /** Reads a contact. A file that is missing, or may be half-written, is a passing failure. */
    static Contact read(Path path) throws OpenFailure {
        String text = readText(path);
        // A network file system can show zeros in place of bytes that have not arrived.
        if (LINE_START.startsWith(text) || text.charAt(0) == 0) {
            throw incomplete(path);
        }
        if (text.startsWith("{")) {
            return fromJson(path, text);
        }
        try {
            Contact contact = Contact.parse(text);
            if (contact.file().isEmpty()) {
                return contact;
            }
        } catch (AttrException e) {
            if (text.startsWith(LINE_START)) {
                throw new OpenFailure(Kind.PASSING, "in the contact file " + path + ", " + Faults.describe(e));
            }
        }
        throw notAContact(path, "it holds neither JSON, nor a contact string, nor an address");
    }

    /**
     * Has a network file system look again. An NFS client remembers that a name was missing, or what it led to, until it
     * next checks the folder, which may be a minute away; opening the folder makes it check at once.
     */
    static void refresh(Path path) {
        Path folder = path.toAbsolutePath().getParent();
        for (; folder != null; folder = folder.getParent()) {
            try (var entries = Files.newDirectoryStream(folder)) {
                Faults.LOG.trace(
                        "{} has entries: {}", folder, entries.iterator().hasNext());
                return;
            } catch (NoSuchFileException e) {
                Faults.LOG.debug("{} may be hidden in the same way", folder);
            } catch (IOException | DirectoryIteratorException e) {
                return;
            }
        }
    }

    private static void refuseToOverwriteData(Path path) {
        try {
            read(path);
        } catch (OpenFailure e) {
            if (e.kind() == Kind.FINAL) {
                throw new TidegateException(
                        "cannot write the contact file: " + e.reason() + "; remove it, or set another contact-file");
            }
        }
    }

    private static String readText(Path path) throws OpenFailure {
        byte[] bytes;
        try {
            BasicFileAttributes kind = Files.readAttributes(path, BasicFileAttributes.class);
            if (!kind.isRegularFile()) {
                throw notAContact(
                        path,
                        kind.isDirectory()
                                ? "it is a folder, which only a subscription can follow; end its name with /"
                                : "it is not a regular file");
            }
            try (InputStream in = Files.newInputStream(path)) {
                bytes = in.readNBytes(MAX_BYTES + 1);
            }
        } catch (NoSuchFileException e) {
            throw new OpenFailure(Kind.PASSING, "the contact file " + path + " does not exist");
        } catch (IOException e) {
            throw new OpenFailure(
                    e instanceof AccessDeniedException ? Kind.FINAL : Kind.PASSING,
                    "cannot read the contact file " + path + ": " + Faults.describe(e));
        }
        if (bytes.length > MAX_BYTES) {
            throw notAContact(path, "it is over 64 KiB");
        }
        // Windows PowerShell redirects output as UTF-16, with a byte order mark of FF FE.
        boolean wide = bytes.length >= 2 && bytes[0] == (byte) 0xff && bytes[1] == (byte) 0xfe;
        String text = new String(bytes, wide ? UTF_16 : UTF_8);
        return (text.startsWith("\ufeff") ? text.substring(1) : text).strip();
    }

    private static Contact fromJson(Path path, String json) throws OpenFailure {
        try {
            AttrList fields = knownFields(json);
            String version =
                    fields.find(MARK).orElseThrow(() -> notAContact(path, "its JSON has no \"" + MARK + "\" field"));
            if (!version.equals(String.valueOf(VERSION))) {
                throw new OpenFailure(
                        Kind.FINAL,
                        "the contact file " + path + " has version " + Text.printable(version)
                                + ", and this Tidegate reads only version " + VERSION);
            }
            return Contact.of(fields);
        } catch (IOException e) {
            throw incomplete(path);
        } catch (AttrException e) {
            throw notAContact(path, Faults.describe(e));
        }
    }

    /** Unknown fields may hold any JSON, such as nulls, which an attribute list would refuse. */
    private static AttrList knownFields(String json) throws IOException {
        AttrList fields = AttrList.empty();
        try (JsonParser in = new JsonFactory().createParser(json)) {
            in.nextToken();
            while (in.nextToken() == JsonToken.FIELD_NAME) {
                String name = in.currentName();
                JsonToken first = in.nextToken();
                if (!FIELDS.contains(name) || first == JsonToken.VALUE_NULL) {
                    in.skipChildren();
                } else if (first == JsonToken.START_ARRAY) {
                    List<String> items = new ArrayList<>();
                    while (in.nextToken() != JsonToken.END_ARRAY) {
                        items.add(scalar(in, name));
                    }
                    fields = fields.with(name, items);
                } else {
                    fields = fields.with(name, scalar(in, name));
                }
            }
        }
        return fields;
    }

    private static String scalar(JsonParser in, String name) throws IOException {
        if (!in.currentToken().isScalarValue()) {
            throw new AttrException("its field \"" + name + "\" should hold text");
        }
        return in.getText();
    }

    private static OpenFailure incomplete(Path path) {
        return new OpenFailure(Kind.PASSING, "the contact file " + path + " is empty, half-written or damaged");
    }

    private static OpenFailure notAContact(Path path, String why) {
        return new OpenFailure(Kind.FINAL, path + " is not a contact file: " + why);
    }
}
