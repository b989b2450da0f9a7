package io.tidegate.cli.stream;

import io.tidegate.DynamicEvent;
import io.tidegate.EventInfo;
import java.io.IOException;

/** Where a command that subscribes puts its events. An event must not count as handled before it is safe there. */
interface EventSink {
    void write(DynamicEvent event, EventInfo info) throws IOException;

    /** Events may have been lost here, of which no later one will tell. */
    default void noteLoss() {}

    /** Makes all that was written safe. */
    void flush();
}
