package io.tidegate.internal.wire;

/** The core's frame types. Each frame that names a channel goes in one direction only, so ids never clash. */
public final class FrameType {
    // Between connections.
    public static final int HEARTBEAT = 1;
    public static final int GOODBYE = 2;
    public static final int SCHEDULE = 3;

    // About large events, from either end.
    public static final int REQUEST = 4;
    public static final int RESPONSE = 5;
    public static final int CANCEL = 6;
    public static final int DECLINE = 7;
    public static final int HOLD = 8;
    public static final int HELD = 9;
    public static final int BORROWED = 10;
    public static final int SELECT = 11;
    public static final int DENY = 12;

    // About rails, from either end.
    public static final int RAILS = 13;
    public static final int RAIL_UP = 14;
    public static final int LOCATOR = 15;

    // From a publisher.
    public static final int EVENTS = 16;

    public static final int FORMAT = 18;
    public static final int ADVERTISE = 19;
    public static final int WITHDRAW = 20;
    public static final int SUBSCRIBED = 21;
    public static final int OPEN = 22;
    public static final int ASK = 23;
    public static final int END = 24;
    public static final int DRAINED = 25;
    public static final int REFUSE = 26;
    public static final int STREAM = 27;
    public static final int LISTED = 28;
    public static final int AHEAD = 29;
    public static final int EVALUATED = 30;
    public static final int RECALL = 31;
    public static final int SUPERSEDED = 17;
    public static final int BROKEN = 32;

    // About statistics, from either end.
    public static final int REPORT = 60;
    public static final int ROW = 40;
    public static final int REPORTED = 41;

    // From a subscriber.
    public static final int SUBSCRIBE = 48;
    public static final int UNSUBSCRIBE = 49;
    public static final int ACCEPT = 50;
    public static final int ACK = 51;
    public static final int FAILED = 52;
    public static final int RECEIVED = 53;
    public static final int CLOSE = 54;
    public static final int LIST = 55;
    public static final int NOTED = 56;
    public static final int RETURNED = 57;
    public static final int RESUME = 58;
    public static final int PAUSED = 59;

    /** In REQUEST: the sender takes the memory back when it needs it, so the body must not be borrowed. */
    public static final int PROVISIONAL = 1;

    /** In REQUEST: it answers the SELECT whose number is its head. */
    public static final int SELECTED = 2;

    /** In DENY: the sender has no memory to pack the ranges in. Otherwise it has withdrawn their offer. */
    public static final int NO_MEMORY = 1;

    /** In RESPONSE: a view of the borrowed body may still be in use, so its memory must never be reused. */
    public static final int STILL_VIEWED = 1;

    /** In CANCEL: it answers a DECLINE, and the sender has not withdrawn the offer. */
    public static final int DECLINED = 1;

    /** On HELD: nobody has asked, but no read is in flight or starts before the next HOLD. Its number counts the HOLDs so far. */
    public static final int IN_ADVANCE = 1;

    /** On HELD: the hold that was foreseen has not come, so the receiver asks for a release. */
    public static final int OVERDUE = 2;

    /** In SCHEDULE: the sender pulls under a schedule, so every block must be announced. */
    public static final int SCHEDULED = 1;

    /** In SCHEDULE: pulls of the receiver's events are waiting for a window. */
    public static final int SHUT = 2;

    /** In END: the publisher leaves without having ended the stream. */
    public static final int LEFT = 1;

    /** In END, with {@link #LEFT}: the subscriber fell too far behind, and is cut off. */
    public static final int OVERFLOWED = 2;

    /** In END, DRAINED and EVENTS: the stream's source was restarted just before. */
    public static final int RESTARTED = 4;

    /** In END, with {@link #LEFT}: another subscriber has come with this one's name. */
    public static final int REPLACED = 8;

    /** In END, with {@link #LEFT}: the publisher has let go of the subscriber on purpose. */
    public static final int DISMISSED = 16;

    /** In REPORT: the asker will pass the answer on, so this connection is not to be left out. */
    public static final int WHOLE = 1;
    /** In REPORTED: the peer that was asked about has not answered. */
    public static final int UNREACHED = 1;

    /** In UNSUBSCRIBE: the subscriber keeps its places. */
    public static final int KEEPS = 1;

    private FrameType() {}

    public static boolean isAboutTransfers(int type) {
        return (type >= REQUEST && type <= DENY) || type == RAIL_UP || type == LOCATOR;
    }

    /** These lie within the ranges of the two sides, so this is asked first. */
    public static boolean isAboutStatistics(int type) {
        return type == REPORT || type == ROW || type == REPORTED;
    }

    public static boolean isFromPublisher(int type) {
        return type >= EVENTS && type < SUBSCRIBE;
    }

    public static boolean isFromSubscriber(int type) {
        return type >= SUBSCRIBE && type < SUBSCRIBE + 32;
    }
}
