package io.tidegate.benchmarks.peers;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.tidegate.benchmarks.trial.Tick;
import java.io.EOFException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** One end of a Netty connection, owned by its event loop. It checks frames where they lie, with no object for each. */
abstract class NettyEnd extends ByteToMessageDecoder {
    /** Completes when this end's part is over, or with whatever went wrong. */
    final CompletableFuture<Boolean> finished = new CompletableFuture<>();

    private long checked;

    /** Takes a tick that has been checked. */
    abstract void onTick(Channel channel, long number);

    /** Takes a mark, and the count of the ticks that came before it. */
    abstract void onMark(Channel channel, long mark, long ticks);

    static ByteBuf tick(Channel channel, long number) {
        ByteBuf frame = frame(channel, Tick.BYTES);
        for (int i = 0; i < Tick.WORDS; i++) {
            frame.writeLongLE(Tick.word(number, i));
        }
        return frame;
    }

    static ByteBuf mark(Channel channel, long mark) {
        return frame(channel, Messages.MARK_BYTES).writeLongLE(mark);
    }

    private static ByteBuf frame(Channel channel, int length) {
        return channel.alloc().directBuffer(Messages.PREFIX_BYTES + length).writeIntLE(length);
    }

    @Override
    protected final void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
        while (in.readableBytes() >= Messages.PREFIX_BYTES) {
            int length = in.getIntLE(in.readerIndex());
            if (length != Messages.MARK_BYTES) {
                Messages.checkLength(length, Tick.BYTES);
            }
            if (in.readableBytes() < Messages.PREFIX_BYTES + length) {
                return;
            }
            in.skipBytes(Messages.PREFIX_BYTES);
            if (length == Messages.MARK_BYTES) {
                onMark(context.channel(), in.readLongLE(), checked);
            } else {
                Tick.check(
                        ++checked,
                        in.readLongLE(),
                        in.readLongLE(),
                        in.readLongLE(),
                        in.readLongLE(),
                        in.readLongLE(),
                        in.readLongLE(),
                        in.readLongLE(),
                        in.readLongLE());
                onTick(context.channel(), checked);
            }
        }
    }

    @Override
    public final void channelInactive(ChannelHandlerContext context) throws Exception {
        super.channelInactive(context);
        finished.completeExceptionally(new EOFException("the other process left before the trial ended"));
    }

    @Override
    public final void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        finished.completeExceptionally(cause);
    }
}
