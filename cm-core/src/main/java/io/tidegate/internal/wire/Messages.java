package io.tidegate.internal.wire;

import io.tidegate.FormatException;
import io.tidegate.HandlerException;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.internal.base.Text;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * The control frames whose payload is an attribute list, each written and read here. A reader ignores names that it
 * does not know, so they can grow. Text from a peer is made printable as it is read.
 */
public final class Messages {
    /** The most channels, standing requests and adverts in each direction of one connection. */
    public static final int CHANNEL_LIMIT = 1 << 16;

    /** The most credit that a channel may have. */
    public static final long WINDOW_LIMIT = 1L << 40;

    private static final int REASON_LIMIT = 1000;

    private static final Key<Long> ID = Key.integer("id", 1, Long.MAX_VALUE);
    private static final Key<Long> ADVERT = count("advert");
    private static final Key<Long> WINDOW = Key.integer("window", 0, WINDOW_LIMIT);
    private static final Key<Long> FORMAT =
            Key.integer("format", 0, Integer.MAX_VALUE).withDefault(0L);
    private static final Key<Long> SEQUENCE = count("sequence");
    private static final Key<Long> FIRST = count("first");
    private static final Key<Long> PUBLISHER = count("publisher");
    private static final Key<Long> EVALUATED = count("evaluated");
    private static final Key<Long> UNEVALUATED = count("unevaluated");
    private static final Key<Boolean> RESENDS = Key.bool("resends").withDefault(false);
    private static final Key<Boolean> STORED = Key.bool("stored").withDefault(false);
    private static final Key<Boolean> KEEPS = Key.bool("keeps").withDefault(false);
    private static final Key<Long> MISSED =
            Key.integer("missed", 0, Long.MAX_VALUE / 4).withDefault(0L);
    private static final Key<Long> RECEIVED = count("received");
    private static final Key<Long> SUBMITTED = count("submitted");
    private static final Key<Long> RUN = count("run");
    private static final Key<Long> ENDED = count("ended");
    private static final Key<String> LOST = Key.text("lost").withDefault("");
    private static final Key<String> NAME = Key.text("name").withDefault("");
    private static final Key<Boolean> RESUMES = Key.bool("resumes").withDefault(false);
    private static final Key<String> STREAM = Key.text("stream");
    private static final Key<String> REASON = Key.text("reason").withDefault("");
    private static final Key<String> CAUSE = Key.text("cause").withDefault("");
    private static final Key<AttrList> OPTIONS = Key.nested("options").withDefault(AttrList.empty());

    private Messages() {}

    /** A control frame that can be sent. */
    public interface Message {
        int type();

        AttrList fields();
    }

    /** The connection ends; with no reason, in good order. */
    public record Goodbye(String reason) implements Message {
        public static Goodbye read(AttrList fields) {
            return new Goodbye(readReason(fields));
        }

        @Override
        public int type() {
            return FrameType.GOODBYE;
        }

        @Override
        public AttrList fields() {
            return withReason(reason);
        }
    }

    /** A dialler asks for so many rails; or a listener offers them, at these addresses and under this token. */
    public record Rails(int count, long token, List<String> addresses) implements Message {
        private static final Key<Long> COUNT = Key.integer("rails", 1, Integer.MAX_VALUE);
        private static final Key<Long> TOKEN = Key.integer("token", 0, Long.MAX_VALUE);
        private static final Key<List<String>> ADDRESS = Key.text("address").list();

        public static Rails read(AttrList fields) {
            return new Rails(fields.get(COUNT).intValue(), fields.get(TOKEN), fields.get(ADDRESS));
        }

        @Override
        public int type() {
            return FrameType.RAILS;
        }

        @Override
        public AttrList fields() {
            return AttrList.empty().with(COUNT, (long) count).with(TOKEN, token).with(ADDRESS, addresses);
        }
    }

    /** A publication that dialled invites the subscriptions of its stream. WITHDRAW takes that back. */
    public record Advertise(long id, String stream, long publisher) implements Message {
        public static Advertise read(AttrList fields) {
            return new Advertise(fields.get(ID), readStream(fields), fields.get(PUBLISHER));
        }

        @Override
        public int type() {
            return FrameType.ADVERTISE;
        }

        @Override
        public AttrList fields() {
            return AttrList.empty().with(ID, id).with(STREAM, stream).with(PUBLISHER, publisher);
        }
    }

    /** A standing request for a stream: from any publication, or from the one behind {@code advert} if that is not 0. */
    public record Subscribe(long id, String stream, long advert, AttrList options) implements Message {
        public static Subscribe read(AttrList fields) {
            return new Subscribe(
                    fields.get(ID),
                    StreamNames.checkPattern(fields.get(STREAM)),
                    fields.get(ADVERT),
                    fields.get(OPTIONS));
        }

        @Override
        public int type() {
            return FrameType.SUBSCRIBE;
        }

        @Override
        public AttrList fields() {
            return AttrList.empty()
                    .with(ID, id)
                    .with(STREAM, stream)
                    .with(ADVERT, advert)
                    .with(OPTIONS, options);
        }
    }

    /** The request stands, and its channels are open. If it has none yet, {@code hint} tells what is published. {@code missed} tells of streams that its subscriber was away for, and {@code ended} is how many such have ended in all. */
    public record Subscribed(long id, String hint, String missed, long ended) implements Message {
        public static Subscribed read(AttrList fields) {
            return new Subscribed(
                    fields.get(ID), readReason(fields), Text.printable(fields.get(LOST)), fields.get(ENDED));
        }

        @Override
        public int type() {
            return FrameType.SUBSCRIBED;
        }

        @Override
        public AttrList fields() {
            return withReason(hint).with(ID, id).with(LOST, missed).with(ENDED, ended);
        }
    }

    /**
     * A channel opens for a request. Its events come after {@code sequence}, and may take {@code window} bytes of
     * credit. The format is 0 where each event brings its own. {@code publisher} stays the same after a redial, and {@code
     * resends} promises that what is not handled is then sent again. {@code name} is its manager's, if the program gave one. {@code missed} counts the events that were lost with a place that the subscriber comes too late for, or that it asked for and are no longer kept. {@code submitted} is the last event so far. {@code run} is 0 unless the stream has a log, and then tells its publications apart. */
    public record Open(
            long request,
            String stream,
            int format,
            long window,
            long sequence,
            long publisher,
            String name,
            boolean resends,
            long missed,
            long submitted,
            long run,
            boolean resumes)
            implements Message {
        public static Open read(AttrList fields) {
            return new Open(
                    fields.get(ID),
                    readStream(fields),
                    fields.get(FORMAT).intValue(),
                    fields.get(WINDOW),
                    fields.get(SEQUENCE),
                    fields.get(PUBLISHER),
                    Text.printable(fields.get(NAME)),
                    fields.get(RESENDS),
                    fields.get(MISSED),
                    fields.get(SUBMITTED),
                    fields.get(RUN),
                    fields.get(RESUMES));
        }

        @Override
        public int type() {
            return FrameType.OPEN;
        }

        @Override
        public AttrList fields() {
            return AttrList.empty()
                    .with(ID, request)
                    .with(STREAM, stream)
                    .with(FORMAT, (long) format)
                    .with(WINDOW, window)
                    .with(PUBLISHER, publisher)
                    .with(NAME, name)
                    .with(RESENDS, resends)
                    .with(MISSED, missed)
                    .with(SUBMITTED, submitted)
                    .with(RUN, run)
                    .with(RESUMES, resumes)
                    .with(SEQUENCE, sequence);
        }

        /** Returns whether the stream has a log, and so may go on with another publication. */
        public boolean isStored() {
            return run != 0;
        }
    }

    /**
     * For the next request: its subscriber had a publication's events up to {@code received} before a break, and needs those
     * after {@code after}.
     */
    public record Resume(long publisher, long after, long received) implements Message {
        public static Resume read(AttrList fields) {
            return new Resume(
                    fields.get(PUBLISHER), Math.min(fields.get(SEQUENCE), fields.get(RECEIVED)), fields.get(RECEIVED));
        }

        @Override
        public int type() {
            return FrameType.RESUME;
        }

        @Override
        public AttrList fields() {
            return AttrList.empty()
                    .with(PUBLISHER, publisher)
                    .with(SEQUENCE, after)
                    .with(RECEIVED, received);
        }
    }

    /** Why the channel's next event cannot be read from its log. END follows. */
    public record Broken(String reason) implements Message {
        public static Broken read(AttrList fields) {
            return new Broken(readReason(fields));
        }

        @Override
        public int type() {
            return FrameType.BROKEN;
        }

        @Override
        public AttrList fields() {
            return withReason(reason);
        }
    }

    /** The publisher will not serve a request from this stream. */
    public record Refuse(long request, String stream, String reason) implements Message {
        public static Refuse read(AttrList fields) {
            return new Refuse(fields.get(ID), readStream(fields), readReason(fields));
        }

        @Override
        public int type() {
            return FrameType.REFUSE;
        }

        @Override
        public AttrList fields() {
            return withReason(reason).with(ID, request).with(STREAM, stream);
        }
    }

    /** On how many further events a channel's filter could and could not be evaluated, and why not on the first. */
    public record Evaluated(long evaluated, long unevaluated, String reason) implements Message {
        public static Evaluated read(AttrList fields) {
            return new Evaluated(fields.get(EVALUATED), fields.get(UNEVALUATED), readReason(fields));
        }

        @Override
        public int type() {
            return FrameType.EVALUATED;
        }

        @Override
        public AttrList fields() {
            return withReason(reason).with(EVALUATED, evaluated).with(UNEVALUATED, unevaluated);
        }
    }

    /** One stream, in answer to LIST. The format is 0 if there is none yet. */
    public record Listed(
            long list, String stream, int format, long publisher, boolean stored, long first, long sequence)
            implements Message {
        public static Listed read(AttrList fields) {
            return new Listed(
                    fields.get(ID),
                    readStream(fields),
                    fields.get(FORMAT).intValue(),
                    fields.get(PUBLISHER),
                    fields.get(STORED),
                    fields.get(FIRST),
                    fields.get(SEQUENCE));
        }

        @Override
        public int type() {
            return FrameType.STREAM;
        }

        @Override
        public AttrList fields() {
            return AttrList.empty()
                    .with(ID, list)
                    .with(STREAM, stream)
                    .with(FORMAT, (long) format)
                    .with(PUBLISHER, publisher)
                    .with(STORED, stored)
                    .with(FIRST, first)
                    .with(SEQUENCE, sequence);
        }
    }

    /** Why a subscriber failed. */
    public enum Cause {
        FORMAT,
        HANDLER,
        OTHER;

        public static Cause of(TidegateException failure) {
            return failure instanceof FormatException ? FORMAT : failure instanceof HandlerException ? HANDLER : OTHER;
        }

        public TidegateException exception(String message) {
            return switch (this) {
                case FORMAT -> new FormatException(message);
                case HANDLER -> new HandlerException(message);
                case OTHER -> new TidegateException(message);
            };
        }

        private static Cause read(AttrList fields) {
            String word = fields.get(CAUSE);
            return Stream.of(values())
                    .filter(cause -> cause.word().equals(word))
                    .findAny()
                    .orElse(OTHER);
        }

        private String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** One event failed at the subscriber. The channel goes on. */
    public record Failed(long sequence, Cause cause, String reason) implements Message {
        public static Failed read(AttrList fields) {
            return new Failed(fields.get(SEQUENCE), Cause.read(fields), readReason(fields));
        }

        @Override
        public int type() {
            return FrameType.FAILED;
        }

        @Override
        public AttrList fields() {
            return withReason(reason).with(SEQUENCE, sequence).with(CAUSE, cause.word());
        }
    }

    /** The subscriber is done with the channel, and has sent its last ACK. With a reason, it refuses the channel; with {@code keeps}, its place is to be held. */
    public record Close(Cause cause, String reason, boolean keeps) implements Message {
        public static Close read(AttrList fields) {
            return new Close(Cause.read(fields), readReason(fields), fields.get(KEEPS));
        }

        @Override
        public int type() {
            return FrameType.CLOSE;
        }

        @Override
        public AttrList fields() {
            return withReason(reason).with(CAUSE, cause.word()).with(KEEPS, keeps);
        }
    }

    private static Key<Long> count(String name) {
        return Key.integer(name, 0, Long.MAX_VALUE).withDefault(0L);
    }

    private static AttrList withReason(String reason) {
        String cut = reason.length() > REASON_LIMIT ? reason.substring(0, REASON_LIMIT) + "..." : reason;
        // Cutting, or a handler's own message, may leave half a surrogate pair, which has no UTF-8 form.
        return AttrList.empty().with(REASON, new String(cut.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8));
    }

    private static String readReason(AttrList fields) {
        return Text.printable(fields.get(REASON));
    }

    private static String readStream(AttrList fields) {
        return StreamNames.check(fields.get(STREAM));
    }
}
