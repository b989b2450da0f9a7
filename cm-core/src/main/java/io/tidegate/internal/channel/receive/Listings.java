package io.tidegate.internal.channel.receive;

import io.tidegate.Format;
import io.tidegate.StreamInfo;
import io.tidegate.TidegateException;
import io.tidegate.internal.wire.ConnectionWriter;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.Messages;
import io.tidegate.internal.wire.ProtocolException;
import io.tidegate.internal.wire.WireFormat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The questions to one peer about what it publishes, until they are answered. It belongs to the loop. */
final class Listings {
    private final ConnectionWriter writer;
    private final WireFormat.Received formats;
    private final Map<Long, Question> open = new HashMap<>();
    private long lastId;

    private record Question(List<StreamInfo> streams, CompletableFuture<List<StreamInfo>> answer) {}

    private record Published(
            String name, Optional<Format> format, long origin, boolean hasLog, long firstSequence, long lastSequence)
            implements StreamInfo {}

    Listings(ConnectionWriter writer, WireFormat.Received formats) {
        this.writer = writer;
        this.formats = formats;
    }

    void ask(CompletableFuture<List<StreamInfo>> answer) {
        open.values().removeIf(question -> question.answer.isDone()); // their callers have given up
        open.put(++lastId, new Question(new ArrayList<>(), answer));
        writer.sendNumber(FrameType.LIST, 0, lastId);
    }

    void add(Messages.Listed listed) {
        Question question = question(listed.list());
        if (question == null) {
            return;
        }
        List<StreamInfo> streams = question.streams;
        if (streams.size() >= Messages.CHANNEL_LIMIT) {
            throw new ProtocolException("it listed more than " + Messages.CHANNEL_LIMIT + " streams");
        }
        streams.add(new Published(
                listed.stream(),
                Optional.of(listed.format()).filter(id -> id != 0).map(formats::get),
                listed.publisher(),
                listed.stored(),
                listed.first(),
                listed.sequence()));
    }

    void finish(long id) {
        Question question = question(id);
        if (question != null) {
            open.remove(id);
            question.answer.complete(List.copyOf(question.streams));
        }
    }

    void fail(TidegateException why) {
        open.values().forEach(question -> question.answer.completeExceptionally(why));
    }

    /** Returns null for a question whose answer comes too late. */
    private @Nullable Question question(long id) {
        if (id < 1 || id > lastId) {
            throw new ProtocolException("it answered listing " + id + ", which nobody asked for");
        }
        return open.get(id);
    }
}
