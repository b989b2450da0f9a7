package io.tidegate.cli.stream;

import io.tidegate.EventInfo;
import io.tidegate.Receipt;
import io.tidegate.cli.base.Output;
import java.util.ArrayList;
import java.util.List;

/**
 * Decides when the output of {@code sub} is flushed, and keeps its events from counting as handled until then. A
 * publisher counts events in order, so it is enough to defer the first of each run. It belongs to the main thread.
 */
final class UnflushedEvents {
    /** A stream that never pauses must still be acknowledged. */
    private static final int MOST = 1024;

    private final Output out;
    private final List<Receipt> receipts = new ArrayList<>();
    private String publisher = "";
    private String stream = "";
    private int count;

    UnflushedEvents(Output out) {
        this.out = out;
    }

    /** Takes note of an event that is in the output's buffer. */
    void add(EventInfo event) {
        if (event.endOfBatch() || ++count == MOST) {
            flush();
        } else if (receipts.isEmpty()
                || !event.publisher().id().equals(publisher)
                || !event.stream().equals(stream)) {
            receipts.add(event.defer());
            publisher = event.publisher().id();
            stream = event.stream();
        }
    }

    void flush() {
        out.flush();
        receipts.forEach(Receipt::done);
        receipts.clear();
        count = 0;
    }
}
