package io.tidegate.internal.channel.receive;

import io.tidegate.internal.wire.Messages;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The streams that one request has had channels of, and what it still expects of each. It belongs to the loop. */
final class RequestedStreams {
    /** Those that have had no true end since. */
    private final Set<String> unended = new HashSet<>();
    /** Those of them that a redial has not brought back yet, each with how it was lost. */
    private final Map<String, String> awaited = new LinkedHashMap<>();
    /** The unended ones, and those with a log, which may go on after their end. */
    private final Set<String> resumable;

    /** It carries on the streams of a former request to the same contact, if there was one. */
    RequestedStreams(@Nullable RequestedStreams former) {
        resumable = former != null ? former.resumable : new HashSet<>();
    }

    /** A channel has opened. Returns whether its stream was the last that was awaited. */
    boolean opened(String stream) {
        // A peer can leave streams unended in any number. Those that are open at a loss are added then.
        Stream.of(unended, resumable)
                .filter(streams -> streams.size() < Messages.CHANNEL_LIMIT)
                .forEach(streams -> streams.add(stream));
        return awaited.remove(stream) != null && awaited.isEmpty();
    }

    void ended(Messages.Open channel) {
        unended.remove(channel.stream());
        if (!channel.isStored()) {
            resumable.remove(channel.stream());
        }
    }

    /** The connection has broken, with these streams open. {@code how} words the loss of one. */
    void lost(Stream<String> open, UnaryOperator<String> how) {
        open.forEach(unended::add);
        unended.forEach(stream -> awaited.put(stream, how.apply(stream)));
    }

    /** Expects no more of a stream, and returns true; unless a redial is to bring it back. */
    boolean giveUp(String stream) {
        boolean free = !awaited.containsKey(stream);
        if (free) {
            unended.remove(stream);
        }
        return free;
    }

    /** Expects no more of those that a redial has not brought back, and returns how each was lost. */
    Map<String, String> giveUpAwaited() {
        Map<String, String> lost = new LinkedHashMap<>(awaited);
        unended.removeAll(lost.keySet());
        awaited.clear();
        return lost;
    }

    void forget(String stream) {
        Stream.of(unended, resumable, awaited.keySet()).forEach(streams -> streams.remove(stream));
    }

    boolean awaitsAny() {
        return !awaited.isEmpty();
    }

    Set<String> unended() {
        return unended;
    }

    Set<String> resumable() {
        return resumable;
    }
}
