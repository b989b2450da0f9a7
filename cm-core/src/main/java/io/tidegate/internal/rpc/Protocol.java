package io.tidegate.internal.rpc;

import io.tidegate.DeadlineException;
import io.tidegate.FormatException;
import io.tidegate.HandlerException;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.internal.failure.FailureLog;
import io.tidegate.internal.text.Text;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the two ends of a <i>line</i> agree on. A line is one requester's four streams to one service, under a random
 * name, and is never resumed. Every request that is sent gets one answer: a reply, or a status.
 */
final class Protocol {
    /** The most unanswered requests on a line. A subscription reports no more unreadable events one by one. */
    static final int WINDOW = FailureLog.KEPT;

    /** On a request: the last moment at which it may start, on the server's monotonic clock. */
    static final Key<Long> START_BY = Key.integer("start-by", Long.MIN_VALUE, Long.MAX_VALUE);

    /** On a reply: the sequence number of its request. */
    static final Key<Long> REQUEST = Key.integer("request", 1, Long.MAX_VALUE);

    /** On a reply: the server's monotonic clock, in nanoseconds. */
    static final Key<Long> CLOCK = Key.integer("clock", Long.MIN_VALUE, Long.MAX_VALUE);

    /** Whatever the manager's settings are, nothing on a line is dropped, repeated or redialled. */
    static final AttrList SUBSCRIBING = AttrList.parse("overflow=block, delivery=at-most-once, redial-timeout=0s");

    static final AttrList ANSWERING = SUBSCRIBING.merge(AttrList.parse("retain=0, submit-timeout=forever"));
    static final AttrList CONTROLLING = ANSWERING.merge(AttrList.parse("close-timeout=1s"));
    static final AttrList ASKING = ANSWERING.merge(AttrList.parse("close-timeout=0s"));

    private static final Pattern SERVICE = Pattern.compile("[\\p{L}\\p{Nd}._/-]{1,200}");
    private static final int REASON_LIMIT = 2000;

    private Protocol() {}

    enum Step {
        /** Asks the server to make its ends of the other three streams. */
        OPEN,
        /** Says that the requester has joined them, and asks for the clock. */
        READY,
        /** Withdraws every request that has not started. */
        CLOSE
    }

    /** From the requester, on the stream that the server takes by pattern. */
    record Control(Step step) {}

    enum Cause {
        NONE,
        HANDLER,
        DEADLINE,
        FORMAT,
        OTHER
    }

    /** From the server: its clock, and unless the cause is {@code NONE}, why a request gets no reply. */
    record Status(
            long clock, long request, Cause cause, @Nullable String reason) {
        static Status clockOnly() {
            return of(0, Cause.NONE, "");
        }

        static Status of(long request, Cause cause, String reason) {
            String brief = reason.substring(0, Math.min(reason.length(), REASON_LIMIT));
            return new Status(System.nanoTime(), request, cause, brief);
        }

        TidegateException exception(String service) {
            String message = "a request to " + service + " failed: " + Text.printable(String.valueOf(reason));
            return switch (cause) {
                case HANDLER -> new HandlerException(message);
                case DEADLINE -> new DeadlineException(message);
                case FORMAT -> new FormatException(message);
                case NONE, OTHER -> new TidegateException(message);
            };
        }
    }

    /** The names of a line's streams. */
    record Names(String service, String line) {
        static Names ofControl(String service, String stream) {
            return new Names(service, stream.substring(stream.lastIndexOf(':') + 1));
        }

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
            return "rpc:" + service + ":" + role + ":" + line;
        }
    }

    static void checkName(String service) {
        if (!SERVICE.matcher(service).matches()) {
            throw new IllegalArgumentException("'" + Text.printable(service)
                    + "' is not a service name: use 1 to 200 letters, digits and the signs .-_/");
        }
    }
}
