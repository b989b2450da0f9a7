package io.tidegate.cli.stage;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.tidegate.cli.stage.Wire.Attribute;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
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
            // A file that cannot be opened is named when its data is read.
            if (e instanceof AccessDeniedException || Metadata.isUnsupported(e)) {
                return List.of();
            }
            throw e;
        }
        var all = new ArrayList<Attribute>();
        for (String name : names) {
            if (!name.equals(Provenance.ATTRIBUTE)) {
                all.add(new Attribute(name, read(path, name)));
            }
        }
        return all;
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

    /** Returns whether a path has all of these already. */
    static boolean arePresent(Path path, List<Attribute> wanted) {
        try {
            for (Attribute attribute : wanted) {
                if (!Arrays.equals(read(path, attribute.name()), attribute.value())) {
                    return false;
                }
            }
            return true;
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
