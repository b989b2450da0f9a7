package io.tidegate.examples.stencil;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.tidegate.ConnectionManager;
import io.tidegate.attr.AttrList;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Joins the strips of N ranks, in one file for each staged step. Argument: N. */
public final class Stager {
    private Stager() {}

    public static void main(String[] args) {
        int ranks = args.length > 0 ? Integer.parseInt(args[0]) : 1;
        try (var cm = ConnectionManager.open()) {
            var fields = cm.subscribe("fields", Field.class).onEvent(field -> save(field, ranks));
            cm.listen(AttrList.parse("contact-file=run/stager.contact"));
            fields.awaitEnd(ranks);
        }
    }

    private static void save(Field field, int ranks) throws IOException {
        try (var file = FileChannel.open(Path.of("run", "step-" + field.step() + ".bin"), CREATE, WRITE)) {
            file.truncate(ranks * Strip.BYTES); // An earlier run may have had more ranks.
            field.cells().writeTo(file.position(field.rank() * Strip.BYTES));
        }
    }
}
