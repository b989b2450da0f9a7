package io.tidegate.internal.rpc;

import io.tidegate.DeadlineException;
import io.tidegate.FormatException;
import io.tidegate.HandlerException;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.internal.base.Text;
import io.tidegate.internal.format.Codecs;
import io.tidegate.internal.task.FailureLog;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a requester and a service agree on. They share four streams with a random id, which are never resumed. Every
 * request that is sent gets one status, and a reply if that is {@code REPLIED}.
 */
final class RpcProtocol {
    /** The most unanswered requests of one requester. A subscription keeps only this many failures to report. */
    static final int WINDOW = FailureLog.KEPT;

    /** On a request: the last moment at which it may start, on the server's monotonic clock. */
    static final Key<Long> START_BY = Key.integer("start-by", Long.MIN_VALUE, Long.MAX_VALUE);

    /** On a reply: the sequence number of its request. */
    static final Key<Long> REQUEST = Key.integer("request", 1, Long.MAX_VALUE);

    /** On a reply: the server's monotonic clock, in nanoseconds. */
    static final Key<Long> CLOCK = Key.integer("clock", Long.MIN_VALUE, Long.MAX_VALUE);

    /** Whatever the manager's settings are, nothing on these streams is dropped, repeated or redialled. */
    static final AttrList SUBSCRIBING = AttrList.parse(
            "overflow=block, delivery=at-most-once, redial-timeout=0s, subscriber=\"\", dead-letter=\"\", start=retained");

    static final AttrList ANSWERING =
            SUBSCRIBING.merge(AttrList.parse("retain=0, log=\"\", key=\"\", submit-timeout=forever"));
    static final AttrList CONTROLLING = ANSWERING.merge(AttrList.parse("close-timeout=1s"));
    static final AttrList ASKING = ANSWERING.merge(AttrList.parse("close-timeout=0s"));

    private static final Pattern SERVICE = Pattern.compile("[\\p{L}\\p{Nd}._/-]{1,200}");
    private static final int REASON_LIMIT = 2000;

    private RpcProtocol() {}

    enum ControlStep {
        /** Asks the server to make its ends of the other three streams. */
        OPEN,
        /** Says that the requester has joined them, and asks for the clock. */
        READY,
        /** Withdraws every request that has not started. */
        CLOSE
    }

    /** From the requester, on the stream that the server takes by pattern. */
    record ControlEvent(ControlStep step) {}

    enum StatusCause {
        NONE,
        REPLIED,
        HANDLER,
        DEADLINE,
        FORMAT,
        OTHER
    }

    /** From the server: its clock, and unless the cause is {@code NONE}, that a request got a reply or why not. */
    record RequestStatus(
            long clock,
            long request,
            StatusCause cause,
            @Nullable String reason) {

        static RequestStatus of(long request, StatusCause cause, String reason) {
            String brief = reason.substring(0, Math.min(reason.length(), REASON_LIMIT));
            return new RequestStatus(System.nanoTime(), request, cause, brief);
        }

        TidegateException exception(String service) {
            String message = "a request to " + service + " failed: " + Text.printable(String.valueOf(reason));
            return switch (cause) {
                case HANDLER -> new HandlerException(message);
                case DEADLINE -> new DeadlineException(message);
                case FORMAT -> new FormatException(message);
                case NONE, REPLIED, OTHER -> new TidegateException(message);
            };
        }
    }

    /** The names of one requester's streams. */
    record RpcStreamNames(String service, String id) {

        String control() {
            return name("control");
        }

        String requests() {
            return name("request");
        }

        String replies() {
            return name("reply");
        }

        String statuses() {
            return name("status");
        }

        private String name(String role) {
            return "rpc:" + service + ":" + role + ":" + id;
        }
    }

    static void check(String service, Class<?> requestType, Class<?> replyType) {
        if (!SERVICE.matcher(service).matches()) {
            throw new IllegalArgumentException("'" + Text.printable(service)
                    + "' is not a service name: use 1 to 200 letters, digits and the signs .-_/");
        }
        Codecs.check(requestType);
        Codecs.check(replyType);
    }
}
