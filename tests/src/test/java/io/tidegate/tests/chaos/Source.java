package io.tidegate.tests.chaos;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** What the checker knows of one stream from one run of its publisher. The checker's thread owns it. */
final class Source {
    final String stream;
    final String run;

    /** Whether its close ran out of time and said so. It then withdraws its offers, which leaves gaps. */
    final boolean gaveUp;

    final List<Entry> sent = new ArrayList<>();

    /** By any run of the stream's one at-least-once subscriber or group. A deferred event is delivered before it is handled. */
    final BitSet delivered = new BitSet();

    final BitSet handled = new BitSet();

    /** Those that came to a member with no flag. One that is late to its queue may see that after the flagged repeat. */
    final BitSet unflagged = new BitSet();

    /** At-least-once owes everything up to here, even if the publisher is killed. */
    long owed;

    boolean ended;

    Source(String stream, String run, boolean gaveUp) {
        this.gaveUp = gaveUp;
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
