package io.tidegate.internal.channel;

import io.tidegate.Contact;
import io.tidegate.Notice;
import io.tidegate.Peer;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.log.PagePool;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.LoopScheduler;
import io.tidegate.internal.wire.PeerLink;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a manager does for its channels. */
public interface ChannelHost {
    LoopScheduler loop();

    PagePool pages();

    /** Tells the program, later and on another thread. From any thread. */
    void notice(Notice.Kind kind, Peer peer, String stream, String text);

    /** Completes one of the program's futures in the same way, exceptionally if there is a failure. */
    void complete(CompletableFuture<@Nullable Void> future, @Nullable RuntimeException failure);

    /** Finds or dials a connection. One of the callbacks runs, in the loop, and perhaps before this returns. */
    void dial(
            Contact contact,
            AttrList settings,
            Deadline deadline,
            boolean redial,
            Consumer<PeerLink> onConnected,
            Consumer<TidegateException> onFailed);

    /** Returns whether the manager has begun to take leave of its peers. */
    boolean isClosing();
}
