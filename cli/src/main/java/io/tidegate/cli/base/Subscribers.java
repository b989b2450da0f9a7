package io.tidegate.cli.base;

import io.tidegate.FormatException;
import io.tidegate.Publication;
import io.tidegate.attr.Units;

/** How a command waits for its subscribers. */
public final class Subscribers {
    private Subscribers() {}

    /** Waits with no deadline. One subscriber's mistake, which it has been told of, is no reason to fail the others. */
    public static void await(Publication<?> publication, int count) {
        while (true) {
            try {
                publication.awaitSubscribers(count, Units.FOREVER);
                return;
            } catch (FormatException refused) {
                Exit.report(refused);
            }
        }
    }
}
