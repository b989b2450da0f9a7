package io.tidegate.internal.client;

import io.tidegate.internal.log.EventRecord;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.RunFrame;
import io.tidegate.spi.Frames;
import java.nio.ByteBuffer;

/** Faults that the engine could have, made by changing what it sends or does, to show that a {@link History} finds them. */
enum PlantedFault {
    NONE,
    CLOSING_HANDLES_THE_EVENT_IN_HAND,
    CLOSING_GIVES_UP_THE_PLACE,
    A_DEFERRED_EVENT_COUNTS_AS_HANDLED,
    A_GAP_IS_TOLD_SHORT,
    A_GAP_AT_THE_END_IS_HIDDEN,
    A_REPEAT_IS_NOT_FLAGGED,
    A_STREAM_THAT_CAME_AND_WENT_IS_NOT_TOLD,
    A_MEMBER_PASSES_MORE_THAN_IT_RETURNS,
    AN_END_IS_NEVER_CONFIRMED;

    /** Changes a frame, and returns whether it is sent. */
    boolean passes(ByteBuffer frame) {
        long header = frame.getLong(0);
        int type = Frames.type(header);
        if (this == CLOSING_GIVES_UP_THE_PLACE && type == FrameType.UNSUBSCRIBE) {
            frame.putLong(0, Frames.header(Frames.length(header), type, 0, 0));
        } else if (this == CLOSING_GIVES_UP_THE_PLACE && type == FrameType.CLOSE) {
            replace(frame, "keeps", "keepz");
        } else if (this == A_DEFERRED_EVENT_COUNTS_AS_HANDLED && type == FrameType.ACK) {
            frame.putLong(32, frame.getLong(24));
        } else if (this == A_GAP_IS_TOLD_SHORT && type == FrameType.EVENTS && RunFrame.missed(frame, 0, header) > 1) {
            frame.putLong(Frames.HEADER, frame.getLong(Frames.HEADER) - 1);
        } else if (this == A_GAP_AT_THE_END_IS_HIDDEN && (type == FrameType.END || type == FrameType.DRAINED)) {
            frame.putLong(Frames.HEADER, 0);
        } else if (this == A_REPEAT_IS_NOT_FLAGGED && type == FrameType.EVENTS) {
            int flags = RunFrame.recordsOffset(header) + 3;
            frame.put(flags, (byte) (frame.get(flags) & ~EventRecord.REDELIVERED));
        } else if (this == A_STREAM_THAT_CAME_AND_WENT_IS_NOT_TOLD && type == FrameType.SUBSCRIBED) {
            replace(frame, "lost", "losz");
        } else if (this == A_MEMBER_PASSES_MORE_THAN_IT_RETURNS && type == FrameType.RETURNED) {
            frame.putLong(Frames.HEADER, Math.max(0, frame.getLong(Frames.HEADER) - 1));
        }
        return this != AN_END_IS_NEVER_CONFIRMED || (type != FrameType.RECEIVED && type != FrameType.CLOSE);
    }

    /** Renames an attribute, so that its reader ignores it. */
    private static void replace(ByteBuffer frame, String name, String other) {
        int at = new String(frame.array(), java.nio.charset.StandardCharsets.ISO_8859_1).indexOf(name);
        frame.put(at, other.getBytes(java.nio.charset.StandardCharsets.ISO_8859_1));
    }
}
