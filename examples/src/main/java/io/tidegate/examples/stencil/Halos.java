package io.tidegate.examples.stencil;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.attr.AttrList;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** A stream to and from each neighbouring rank. It belongs to the main thread. */
final class Halos {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final int ROWS_AHEAD = 64;

    /** A row travels inline. A whole plane is above piggyback-limit and would need a pull, which a hold would stop. */
    @SuppressWarnings("ArrayRecordComponent") // Rows are never compared.
    record Row(double[] cells) {}

    /** The neighbour gets the plane that begins at the cell {@code edge}, and fills {@code halo}. */
    @SuppressWarnings("ArrayRecordComponent") // Neighbours are never compared.
    private record Neighbour(Publication<Row> to, Subscription<Row> from, int edge, double[] halo) {}

    private final List<Neighbour> neighbours = new ArrayList<>();

    private final Slab slab;

    Halos(ConnectionManager cm, Place place, Slab slab) {
        this.slab = slab;
        var up = cm.publish("up", Row.class);
        var down = cm.publish("down", Row.class);
        cm.listen(AttrList.empty().with("contact-file", contactFile(place.rank())));
        if (place.rank() > 0) {
            neighbours.add(new Neighbour(up, subscribe(cm, "down", place.rank() - 1), 0, slab.below));
        }
        if (place.rank() < place.size() - 1) {
            neighbours.add(new Neighbour(
                    down, subscribe(cm, "up", place.rank() + 1), slab.cells.length - slab.above.length, slab.above));
        }
        neighbours.forEach(neighbour -> neighbour.to().awaitSubscribers(1, PATIENCE));
    }

    /** It sends only a few rows ahead of those that it has taken, as both neighbours would wait for room for a large plane. */
    void exchange() {
        int plane = slab.side * slab.side;
        for (int first = 0; first < plane; first += ROWS_AHEAD * slab.side) {
            int end = Math.min(plane, first + ROWS_AHEAD * slab.side);
            for (Neighbour neighbour : neighbours) {
                for (int at = neighbour.edge() + first; at < neighbour.edge() + end; at += slab.side) {
                    neighbour.to().submit(new Row(Arrays.copyOfRange(slab.cells, at, at + slab.side)));
                }
            }
            for (Neighbour neighbour : neighbours) {
                for (int at = first; at < end; at += slab.side) {
                    Row row =
                            Objects.requireNonNull(neighbour.from().next(PATIENCE), "a neighbour has run out of steps");
                    System.arraycopy(row.cells(), 0, neighbour.halo(), at, slab.side);
                }
            }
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
        return Place.CONTACTS + rank + ".contact";
    }
}
