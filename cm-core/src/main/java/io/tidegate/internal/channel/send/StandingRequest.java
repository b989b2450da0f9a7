package io.tidegate.internal.channel.send;

import io.tidegate.Peer;
import io.tidegate.internal.channel.SubscribeOptions;
import io.tidegate.internal.wire.Messages;
import io.tidegate.internal.wire.StreamNames;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A subscriber's request for a stream or a pattern, which may outlast its connection. It belongs to the loop. */
final class StandingRequest {
    final long id;
    final String pattern;
    final SubscribeOptions options;
    final Peer peer;
    final String who;

    /** Set if it answers an advert, and so asks for that one publication. */
    final @Nullable DialledSubscriber dialled;

    /** Its connection; or null while its subscriber is away, and then how that left. */
    @Nullable
    PeerSubscribers owner;

    Place.@Nullable Vacancy absence;

    /** Whether its subscriber closed without giving up its places. */
    boolean kept;

    /** Whether a stream's true end has been sent for it, on a channel that it accepted. The cursor lock guards the writing. */
    volatile boolean satisfied;

    /** How many streams have ended without its subscriber's ever having had a channel of them. */
    long unseenEnds;

    /** How far its subscriber had come with each publication, until that opens a channel. For any thread. */
    final Map<Long, Messages.Resume> resumes = new ConcurrentHashMap<>(1);

    int keptResumes;

    private long missedStreams;
    private long missedEvents;
    private String firstMissed = "";

    /** How many of those it has inherited, and so has told its subscriber of. */
    private long toldStreams;

    private long toldEvents;

    StandingRequest(Messages.Subscribe message, PeerSubscribers owner, @Nullable DialledSubscriber dialled) {
        this.owner = owner;
        this.dialled = dialled;
        id = message.id();
        pattern = message.stream();
        options = SubscribeOptions.read(message.options());
        peer = owner.peer.peer();
        who = owner.peer.who();
    }

    /** Returns the number by which its subscriber knows a publication. */
    long identityOf(PublishedStream stream) {
        return dialled != null ? dialled.identity : stream.origin();
    }

    /** Returns how far its subscriber had come with a publication before a break, if it had that. */
    Messages.@Nullable Resume takeResume(PublishedStream stream) {
        return resumes.remove(identityOf(stream));
    }

    /** A stream has come and gone, and its subscriber has never heard of it. */
    void missed(String stream, long events, boolean ended) {
        unseenEnds += ended ? 1 : 0;
        if (events > 0 || !StreamNames.isPattern(pattern)) {
            firstMissed = missedStreams++ == toldStreams ? stream : firstMissed;
            missedEvents += events;
        }
    }

    /** Its subscriber has heard what it missed. Until then a further break would have it told again. */
    void missedWasNoted() {
        missedStreams -= toldStreams;
        missedEvents -= toldEvents;
        toldStreams = 0;
        toldEvents = 0;
    }

    /** Takes over from the request of a subscriber that is back, and returns what to tell that it missed, or nothing. */
    String succeed(StandingRequest former) {
        unseenEnds = former.options.identity() == options.identity() ? former.unseenEnds : 0;
        firstMissed = former.firstMissed;
        missedStreams = former.missedStreams;
        missedEvents = former.missedEvents;
        toldStreams = missedStreams;
        toldEvents = missedEvents;
        String streams =
                missedStreams == 1 ? "stream " + firstMissed : missedStreams + " streams, such as " + firstMissed + ",";
        return missedStreams == 0
                ? ""
                : streams + " came and went while the connection was down; "
                        + (options.where().isEmpty() ? "" : "up to ") + missedEvents + " events were missed";
    }
}
