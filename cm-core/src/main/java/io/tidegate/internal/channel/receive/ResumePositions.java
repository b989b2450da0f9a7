package io.tidegate.internal.channel.receive;

import io.tidegate.internal.wire.Messages;
import io.tidegate.internal.wire.PeerLink;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A subscription's positions that a later channel may carry on. It belongs to the loop. */
final class ResumePositions {
    /** How many are remembered that have no channel. One connection can bring no more at once. */
    private static final int LIMIT = Messages.CHANNEL_LIMIT;
    /** How many logs are known again at another contact. Each new request tells of them all. */
    private static final int MOVABLE_LOGS = 256;

    final SubscriptionOutcomes outcomes;

    private final Map<Object, ResumePosition> byOrigin = new HashMap<>();
    /** Those of dialled streams with a log, which may come back at any contact. The newest is last. */
    private final Map<Log, ResumePosition> byLog = new LinkedHashMap<>();

    private final Set<ResumePosition> idle = new LinkedHashSet<>();

    /** Those whose named publisher has gone or has ended its stream, for its successor. */
    private final Map<Object, ResumePosition> vacant = new HashMap<>();

    private final Map<ResumePosition, Object> vacantAs = new HashMap<>();

    /** The last to come under each name, which a publisher that resumes may overtake before its end or loss is seen. */
    private final Map<Object, ResumePosition> newest = new HashMap<>();

    private final Map<ResumePosition, Object> newestAs = new HashMap<>();

    /** A dialled contact's stream, whoever publishes it there. */
    private record Dialled(SubscribeRequest.Owner owner, String stream) {}

    /** One publication that dials in. */
    private record DialledIn(long publisher, String stream) {}

    private record Named(String name, String stream, boolean ended) {}

    private record Log(long identity, String stream) {}

    ResumePositions(SubscriptionOutcomes outcomes) {
        this.outcomes = outcomes;
    }

    ResumePosition find(SubscribeRequest request, Messages.Open open) {
        Object key = request.owner != null
                ? new Dialled(request.owner, open.stream())
                : new DialledIn(open.publisher(), open.stream());
        Log log = open.isStored() && request.owner != null ? new Log(open.publisher(), open.stream()) : null;
        ResumePosition moved = log == null ? null : byLog.remove(log);
        ResumePosition position =
                moved != null && !moved.key.equals(key) && moved.moveTo(request, open) ? moved : byOrigin.get(key);
        position = position != null ? position : predecessorOf(open, request.owner != null);
        if (position == null) {
            position = new ResumePosition(this, key);
        }
        forget(position);
        position.key = key;
        byOrigin.put(key, position);
        enrol(position, open);
        if (log != null) {
            byLog.put(log, position);
        }
        if (byLog.size() > MOVABLE_LOGS) {
            byLog.remove(byLog.keySet().iterator().next());
        }
        return position;
    }

    private void enrol(ResumePosition position, Messages.Open open) {
        boolean returning = position.isNewest(open);
        if (open.name().isEmpty() || (returning && position.isOvertaken())) {
            return;
        }
        var name = new Named(open.name(), open.stream(), false);
        newestAs.put(position, name);
        ResumePosition former = newest.put(name, position);
        if (former != null && open.resumes() && !returning && !former.isAt(open)) {
            vacant.remove(vacantAs.remove(former));
            former.overtaken();
        }
    }

    Optional<ResumePosition> dialled(SubscribeRequest.Owner owner, String stream) {
        return Optional.ofNullable(byOrigin.get(new Dialled(owner, stream)));
    }

    /** Only a publisher that resumes carries on a stream that has ended. A dialled one that was lost is known by its contact. */
    private @Nullable ResumePosition predecessorOf(Messages.Open open, boolean dialled) {
        ResumePosition gone = dialled ? null : vacant.get(new Named(open.name(), open.stream(), false));
        return gone != null || !open.resumes() ? gone : vacant.get(new Named(open.name(), open.stream(), true));
    }

    /** Tells a publisher that has been dialled again how far its stream had come. The request must follow. */
    void resume(SubscribeRequest.Owner owner, String stream, PeerLink peer) {
        resume(new Dialled(owner, stream), peer);
    }

    /** Tells the same of the logs that were at other contacts. */
    void resumeOthersLogs(SubscribeRequest.Owner owner, PeerLink peer) {
        byLog.forEach((log, position) -> {
            if (!position.key.equals(new Dialled(owner, log.stream))) {
                position.resume(peer);
            }
        });
    }

    void forgetLogsOf(SubscribeRequest request) {
        byLog.values().removeIf(position -> position.isOf(request));
    }

    /** Tells the same to one that has dialled in. */
    void resume(Messages.Advertise advert, PeerLink peer) {
        resume(new DialledIn(advert.publisher(), advert.stream()), peer);
    }

    /** Several may be vacant under one name. Then only the first is taken, and the others are reported as lost. */
    void vacated(ResumePosition position, Messages.Open open, boolean ended) {
        var name = new Named(open.name(), open.stream(), ended);
        if (!open.name().isEmpty()
                && (ended || position.key instanceof DialledIn)
                && vacant.putIfAbsent(name, position) == null) {
            vacantAs.put(position, name);
        }
    }

    /** A stream that has ended may come again after a redial, and must not be counted twice. */
    void idle(ResumePosition position) {
        if (idle.add(position) && idle.size() > LIMIT) {
            forget(idle.iterator().next());
        }
    }

    private void resume(Object key, PeerLink peer) {
        ResumePosition position = byOrigin.get(key);
        if (position != null) {
            position.resume(peer);
        }
    }

    private void forget(ResumePosition position) {
        byOrigin.remove(position.key, position);
        idle.remove(position);
        vacant.remove(vacantAs.remove(position));
        newest.remove(newestAs.remove(position), position);
    }
}
