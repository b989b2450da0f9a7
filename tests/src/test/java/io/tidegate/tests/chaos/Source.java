package io.tidegate.tests.chaos;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** What the checker knows of one stream from one run of its publisher. The checker's thread owns it. */
final class Source {
    final String stream;
    final String run;
    final List<Entry> sent = new ArrayList<>();

    /** By any run of the stream's one at-least-once subscriber. */
    final BitSet handledAtLeastOnce = new BitSet();

    /** At-least-once owes everything up to here, even if the publisher is killed. */
    long owed;

    boolean ended;

    Source(String stream, String run) {
        this.stream = stream;
        this.run = run;
    }

    void end(long last) {
        ended = true;
        owed = last;
    }

    boolean hasSent(long sequence, String digest) {
        return sequence >= 1
                && sequence <= sent.size()
                && sent.get((int) sequence - 1).text(1).equals(digest);
    }

    /** Returns the first sequence that was submitted after a time. */
    long firstAfter(long time) {
        return 1 + sent.stream().filter(entry -> entry.time() <= time).count();
    }

    @Override
    public String toString() {
        return stream + " from " + run;
    }
}
