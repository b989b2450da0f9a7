package io.tidegate.tests.fuzz;

import io.tidegate.attr.AttrList;
import io.tidegate.internal.wire.EventFrame;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.Messages;
import io.tidegate.spi.Frames;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.List;

/** The frames that a made-up peer sends, in order. */
public final class Script {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    public Script frame(int type, int flags, int channel, byte[]... parts) {
        byte[] payload = Target.join(List.of(parts));
        int length = Frames.HEADER + payload.length;
        bytes.writeBytes(words(Frames.header(length, type, flags, channel)));
        bytes.writeBytes(payload);
        bytes.writeBytes(new byte[Frames.padded(length) - length]);
        return this;
    }

    public Script numbers(int type, int channel, long... numbers) {
        return frame(type, 0, channel, words(numbers));
    }

    public Script message(int channel, Messages.Message message) {
        return frame(message.type(), 0, channel, message.fields().toBytes());
    }

    Script subscribe(long id, String stream, String options) {
        return message(0, new Messages.Subscribe(id, stream, 0, AttrList.parse(options)));
    }

    /** Describes an event's format, as format 1. */
    Script describe(Object event) {
        byte[] format = Sample.formatBytes(event);
        return frame(FrameType.FORMAT, 0, 0, words(1, format.length), format);
    }

    /** Advertises a stream, and opens channel 0 for the first request. */
    Script open(String stream, int format) {
        return message(0, new Messages.Advertise(1, stream))
                .message(0, new Messages.Open(1, stream, format, 4096, 0, 5, false))
                .message(0, new Messages.Subscribed(1, ""));
    }

    /** Adds an event of format 1 on channel 0, with no parts. */
    Script event(long sequence, byte[] record) {
        return frame(FrameType.EVENT, 0, 0, words(sequence, 1), record);
    }

    /** Adds an event whose record is its one part. A PULLED frame lacks the part's bytes. */
    Script spilled(int type, long sequence, AttrList attributes, byte[] record) {
        byte[] list = attributes.toBytes();
        long layout = 1 | (long) list.length << 32 | 1L << 48;
        byte[] inline = type == FrameType.EVENT ? record : new byte[0];
        return frame(type, EventFrame.SPILLED, 0, words(sequence, layout), list, words(record.length), inline);
    }

    public byte[] bytes() {
        return bytes.toByteArray();
    }

    public static byte[] words(long... numbers) {
        byte[] words = new byte[Long.BYTES * numbers.length];
        ByteBuffer out = Target.buffer(words);
        out.asLongBuffer().put(numbers);
        return words;
    }
}
