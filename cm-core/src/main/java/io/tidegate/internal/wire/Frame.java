package io.tidegate.internal.wire;

import io.tidegate.attr.AttrList;
import io.tidegate.spi.Frames;
import java.nio.ByteBuffer;

/** A view of one received control frame, valid while it is being handled. Every read is checked. */
public final class Frame {
    private ByteBuffer buffer = ByteBuffer.allocate(0);
    private int at;
    private long header;

    public Frame wrap(ByteBuffer frames, int index, long frameHeader) {
        buffer = frames;
        at = index;
        header = frameHeader;
        return this;
    }

    public int type() {
        return Frames.type(header);
    }

    public int flags() {
        return Frames.flags(header);
    }

    public boolean has(int flag) {
        return (Frames.flags(header) & flag) != 0;
    }

    public int channel() {
        return Frames.channel(header);
    }

    /** Returns one of the 64-bit numbers that the payload starts with. */
    public long number(int index) {
        return buffer.getLong(at + require(index + 1) - Long.BYTES);
    }

    /** Returns the payload that follows so many numbers. */
    public ByteBuffer bytesAfter(int numbers) {
        int start = require(numbers);
        return buffer.slice(at + start, Frames.length(header) - start);
    }

    /** Reads the payload as an attribute list. */
    public AttrList attributes() {
        return AttrList.readFrom(bytesAfter(0));
    }

    /** Skips a frame of a type that is not known, unless its sender said that it must be. */
    public void skip() {
        if (has(Frames.CRITICAL)) {
            throw new ProtocolException("it needs frame type " + type() + ", which this version does not have");
        }
    }

    private int require(int numbers) {
        int length = Frames.HEADER + numbers * Long.BYTES;
        if (length > Frames.length(header)) {
            throw new ProtocolException("a frame of type " + type() + " has only " + Frames.length(header) + " bytes");
        }
        return length;
    }
}
