package io.tidegate.tests.rules;

import io.tidegate.EventInfo;
import java.util.List;
import java.util.stream.LongStream;

/** What a subscriber was told with one event. */
record Seen(long sequence, long missed, boolean redelivered, boolean restarted) {
    static Seen of(EventInfo info) {
        return new Seen(info.sequence(), info.missed(), info.redelivered(), info.restarted());
    }

    static List<Long> range(long first, long last) {
        return LongStream.rangeClosed(first, last).boxed().toList();
    }
}
