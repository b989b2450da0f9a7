package io.tidegate.internal.manager;

import io.tidegate.Contact;
import io.tidegate.Notice;
import io.tidegate.Peer;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.channel.ChannelHost;
import io.tidegate.internal.connection.Connections;
import io.tidegate.internal.log.PagePool;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.LoopScheduler;
import io.tidegate.internal.task.Notices;
import io.tidegate.internal.wire.PeerLink;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gives a manager's channels its loop, its connections and its notices. Thread-safe, but for dialling. */
record ManagerChannelHost(
        LoopScheduler loop, PagePool pages, Connections connections, Supplier<PeerLink> self, Notices notices)
        implements ChannelHost {
    @Override
    public void notice(Notice.Kind kind, Peer peer, String stream, String text) {
        notices.tell(kind, peer, stream, text);
    }

    @Override
    public void complete(CompletableFuture<@Nullable Void> future, @Nullable RuntimeException failure) {
        notices.complete(future, failure);
    }

    @Override
    public void dial(
            Contact contact,
            AttrList settings,
            Deadline deadline,
            boolean redial,
            Consumer<PeerLink> onConnected,
            Consumer<TidegateException> onFailed) {
        if (contact.equals(Contact.self())) {
            onConnected.accept(self.get());
        } else {
            connections.dial(contact, settings, deadline, redial, onConnected::accept, onFailed);
        }
    }

    @Override
    public boolean isClosing() {
        return connections.isClosing();
    }
}
