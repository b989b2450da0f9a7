package io.tidegate.examples.stencil;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.attr.AttrList;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A stream to and from each neighbouring rank. It belongs to the main thread. */
final class Halos {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    /** At 4 KiB it travels inline. Above piggyback-limit it would need a pull, which a hold would stop. */
    @SuppressWarnings("ArrayRecordComponent") // Rows are never compared.
    record Row(double[] cells) {}

    /** The neighbour gets this rank's row {@code edge}, and fills its row {@code halo}. */
    private record Neighbour(Publication<Row> to, Subscription<Row> from, int edge, int halo) {}

    private final List<Neighbour> neighbours = new ArrayList<>();

    Halos(ConnectionManager cm, Place place) {
        var up = cm.publish("up", Row.class);
        var down = cm.publish("down", Row.class);
        cm.listen(AttrList.empty().with("contact-file", contactFile(place.rank())));
        if (place.rank() > 0) {
            neighbours.add(new Neighbour(up, subscribe(cm, "down", place.rank() - 1), 1, 0));
        }
        if (place.rank() < place.size() - 1) {
            neighbours.add(new Neighbour(down, subscribe(cm, "up", place.rank() + 1), Strip.ROWS, Strip.ROWS + 1));
        }
        neighbours.forEach(neighbour -> neighbour.to().awaitSubscribers(1, PATIENCE));
    }

    void exchange(Strip strip) {
        for (Neighbour neighbour : neighbours) {
            neighbour.to().submit(new Row(strip.row(neighbour.edge())));
        }
        for (Neighbour neighbour : neighbours) {
            Row row = Objects.requireNonNull(neighbour.from().next(PATIENCE), "a neighbour has run out of steps");
            System.arraycopy(row.cells(), 0, strip.row(neighbour.halo()), 0, Strip.COLUMNS);
        }
    }

    /** Waits for the neighbours to end too, so that none finds this rank gone. */
    void end() {
        neighbours.forEach(neighbour -> neighbour.to().end());
        for (Neighbour neighbour : neighbours) {
            if (neighbour.from().next(PATIENCE) != null) {
                throw new IllegalStateException("a neighbour has more steps than this rank");
            }
        }
    }

    private static Subscription<Row> subscribe(ConnectionManager cm, String stream, int rank) {
        return cm.subscribe(stream, Row.class)
                .from(Contact.parse(contactFile(rank)))
                .open();
    }

    private static String contactFile(int rank) {
        return "run/rank-" + rank + ".contact";
    }
}
