package io.tidegate.cli.base;

import io.tidegate.FormatException;
import io.tidegate.Publication;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.attr.Units;
import java.time.Duration;

/** How a command waits for its subscribers. */
public final class Subscribers {
    private Subscribers() {}

    /** Returns how long to wait: for ever, but in a workflow, whose subscribers are known to start at the same time. */
    public static Duration patience() {
        return System.getenv("TIDEGATE_WORKFLOW") == null
                ? Units.FOREVER
                : AttrList.parse(System.getenv().getOrDefault("TIDEGATE_ATTRS", ""))
                        .find(Key.duration("connect-timeout"))
                        .orElse(Units.FOREVER);
    }

    /** Waits. One subscriber's mistake, which it has been told of, is no reason to fail the others. */
    public static void await(Publication<?> publication, int count) {
        while (true) {
            try {
                publication.awaitSubscribers(count, patience());
                return;
            } catch (FormatException refused) {
                Exit.report(refused);
            }
        }
    }
}
