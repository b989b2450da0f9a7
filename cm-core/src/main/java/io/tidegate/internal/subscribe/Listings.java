package io.tidegate.internal.subscribe;

import io.tidegate.Format;
import io.tidegate.StreamInfo;
import io.tidegate.TidegateException;
import io.tidegate.internal.connection.Outlet;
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

/** The questions to one peer about what it publishes, until they are answered. It belongs to the loop. */
final class Listings {
    private final Outlet outlet;
    private final WireFormat.Received formats;
    private final Map<Long, Question> open = new HashMap<>();
    private long lastId;

    private record Question(List<StreamInfo> streams, CompletableFuture<List<StreamInfo>> answer) {}

    private record Published(String name, Optional<Format> format) implements StreamInfo {}

    Listings(Outlet outlet, WireFormat.Received formats) {
        this.outlet = outlet;
        this.formats = formats;
    }

    void ask(CompletableFuture<List<StreamInfo>> answer) {
        open.put(++lastId, new Question(new ArrayList<>(), answer));
        outlet.sendNumber(FrameType.LIST, 0, lastId);
    }

    void add(Messages.Listed listed) {
        List<StreamInfo> streams = question(listed.list()).streams;
        if (streams.size() >= Messages.CHANNEL_LIMIT) {
            throw new ProtocolException("it listed more than " + Messages.CHANNEL_LIMIT + " streams");
        }
        streams.add(new Published(
                listed.stream(),
                Optional.of(listed.format()).filter(id -> id != 0).map(formats::get)));
    }

    void finish(long id) {
        Question question = question(id);
        open.remove(id);
        question.answer.complete(List.copyOf(question.streams));
    }

    void fail(TidegateException why) {
        open.values().forEach(question -> question.answer.completeExceptionally(why));
    }

    private Question question(long id) {
        Question question = open.get(id);
        if (question == null) {
            throw new ProtocolException("it answered listing " + id + ", which nobody asked for");
        }
        return question;
    }
}
