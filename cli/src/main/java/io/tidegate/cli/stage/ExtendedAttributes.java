package io.tidegate.cli.stage;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.tidegate.cli.stage.Wire.Attribute;
import io.tidegate.cli.stage.Wire.Entry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.UserDefinedFileAttributeView;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Reads and writes the extended attributes whose names start with {@code user.}, never through a link. */
final class ExtendedAttributes {
    private ExtendedAttributes() {}

    /** Returns those that travel: all but a receiver's own. */
    static List<Attribute> of(Path path) throws IOException {
        List<String> names;
        try {
            names = view(path).list();
        } catch (FileSystemException e) {
            if (Metadata.isUnsupported(e)) {
                return List.of();
            }
            throw e;
        }
        var all = new ArrayList<Attribute>();
        for (String name : names) {
            if (!isReceiversOwn(name)) {
                all.add(new Attribute(name, read(path, name)));
            }
        }
        return all;
    }

    static boolean isReceiversOwn(String name) {
        return Provenance.ATTRIBUTE.equals(name) || CopiedAttributes.ATTRIBUTE.equals(name);
    }

    static void delete(Path path, String name) throws IOException {
        view(path).delete(name);
    }

    static byte[] read(Path path, String name) throws IOException {
        UserDefinedFileAttributeView view = view(path);
        ByteBuffer value = ByteBuffer.allocate(view.size(name));
        view.read(name, value);
        return Arrays.copyOf(value.array(), value.position());
    }

    static void write(Path path, String name, byte[] value) throws IOException {
        view(path).write(name, ByteBuffer.wrap(value));
    }

    /** Returns whether a path has the entry's attributes already, and none that its source has lost. */
    static boolean areCurrent(Path path, Entry entry) {
        List<Attribute> wanted = entry.attributes();
        if (wanted == null) {
            return true;
        }
        try {
            for (Attribute attribute : wanted) {
                if (!Arrays.equals(read(path, attribute.name()), attribute.value())) {
                    return false;
                }
            }
            return CopiedAttributes.areRecorded(path, entry.origin(), wanted);
        } catch (IOException absent) {
            return false;
        }
    }

    private static UserDefinedFileAttributeView view(Path path) throws IOException {
        var view = Files.getFileAttributeView(path, UserDefinedFileAttributeView.class, NOFOLLOW_LINKS);
        if (view == null) {
            throw new FileSystemException(path.toString(), null, "Operation not supported");
        }
        return view;
    }
}
