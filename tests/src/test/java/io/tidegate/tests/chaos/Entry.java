package io.tidegate.tests.chaos;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One line of a journal.
 *
 * @param run who wrote it: a node and the count of its restarts, as in {@code s1#2}
 * @param time by the host's monotonic clock, which all its processes share
 * @param subject a stream, unless the kind says otherwise
 */
record Entry(String run, long time, Kind kind, String subject, List<String> values) {
    enum Kind {
        /** About to be submitted: sequence, digest. */
        SENT,
        /** {@code awaitHandled} returned: sequence. */
        CONFIRMED,
        /** The publisher ended the stream: last sequence. */
        ENDED,
        /** About to start a subscription: its terms, whether it dials, and any traits. */
        SUBSCRIBING,
        /** From here on, nothing that is submitted may pass the subscription by unreported. */
        SUBSCRIBED,
        /** Handled, unless deferred: the publisher's run, sequence, digest, missed, redelivered, restarted. */
        GOT,
        /** About to finish a receipt: the publisher's run, sequence, the digest as it is now. */
        DONE,
        /** The subscription came to the stream's end. */
        FINISHED,
        /** A notice that the stream lost a publisher. */
        PUBLISHER_LOST,
        /** A connection broke; the subject is the peer: the notice. */
        PEER_LOST,
        /** A call threw: the exception's class, its message. */
        FAILURE,
        /** The shutdown hook has closed the manager; the subject is the signal: whether closing reported undelivered events. */
        SHUT_DOWN,
        /** The subject is a kind of fault: its target. */
        FAULT,
        /** The subject is a resource: its baseline, its final use. */
        USAGE
    }

    static Entry of(String run, long time, Kind kind, String subject, Object... values) {
        return new Entry(
                run,
                time,
                kind,
                subject,
                Stream.of(values)
                        .map(value -> String.valueOf(value).replace('\t', ' ').replace('\n', ' '))
                        .toList());
    }

    static Entry parse(String line) {
        List<String> words = List.of(line.split("\t"));
        return new Entry(
                words.get(0),
                Long.parseLong(words.get(1)),
                Kind.valueOf(words.get(2)),
                words.get(3),
                words.subList(4, words.size()));
    }

    String text(int index) {
        return values.get(index);
    }

    long number(int index) {
        return Long.parseLong(text(index));
    }

    boolean flag(int index) {
        return Boolean.parseBoolean(text(index));
    }

    @Override
    public String toString() {
        return Stream.concat(Stream.of(run, Long.toString(time), kind.name(), subject), values.stream())
                .collect(Collectors.joining("\t"));
    }
}
