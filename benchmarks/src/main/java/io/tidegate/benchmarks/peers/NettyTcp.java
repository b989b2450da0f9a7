package io.tidegate.benchmarks.peers;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.util.ResourceLeakDetector;
import io.tidegate.benchmarks.trial.Meter;
import io.tidegate.benchmarks.trial.Rendezvous;
import io.tidegate.benchmarks.trial.Trial;
import io.tidegate.benchmarks.trial.Work;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/**
 * Netty on epoll, with one event loop that also sends, void promises and no leak detection. Mode {@code defaults}
 * flushes every message. Mode {@code batched} writes each message by itself, and flushes after 256 of them.
 */
// A write with a void promise reports its failure to the pipeline.
@SuppressWarnings("FutureReturnValueIgnored")
public final class NettyTcp extends Peer {
    private static final int TICKS_PER_FLUSH = 256;
    private static final int READ_BYTES = 256 << 10;

    public NettyTcp() {
        super(Map.of("defaults", Set.of(Work.ROUND_TRIP), "batched", Set.of(Work.STREAM)));
    }

    @Override
    void far(Trial trial) throws Exception {
        EventLoopGroup loop = newLoop();
        try {
            var end = new Checker(trial.work() == Work.ROUND_TRIP);
            Channel server = new ServerBootstrap()
                    .group(loop)
                    .channel(EpollServerSocketChannel.class)
                    .childHandler(setUp(trial, end))
                    .bind(InetAddress.getLoopbackAddress(), 0)
                    .sync()
                    .channel();
            Rendezvous.tell(trial, ADDRESS, Integer.toString(((InetSocketAddress) server.localAddress()).getPort()));
            end.finished.get();
        } finally {
            loop.shutdownGracefully(0, 1, TimeUnit.SECONDS);
        }
    }

    @Override
    Map<String, Double> near(Trial trial) throws Exception {
        EventLoopGroup loop = newLoop();
        try {
            Driver end = trial.work() == Work.ROUND_TRIP ? new Pinger() : new Streamer();
            Channel channel = new Bootstrap()
                    .group(loop)
                    .channel(EpollSocketChannel.class)
                    .handler(setUp(trial, end))
                    .connect(InetAddress.getLoopbackAddress(), Integer.parseInt(Rendezvous.await(trial, ADDRESS)))
                    .sync()
                    .channel();
            Map<String, Double> figures = end.measure(trial, channel);
            channel.writeAndFlush(NettyEnd.mark(channel, Messages.END)).sync();
            return figures;
        } finally {
            loop.shutdownGracefully(0, 1, TimeUnit.SECONDS);
        }
    }

    static EventLoopGroup newLoop() {
        ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.DISABLED);
        return new MultiThreadIoEventLoopGroup(1, EpollIoHandler.newFactory());
    }

    private static ChannelInitializer<Channel> setUp(Trial trial, NettyEnd end) {
        return new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel channel) {
                channel.config().setOption(ChannelOption.TCP_NODELAY, true);
                if (trial.work() == Work.STREAM) {
                    channel.config()
                            .setRecvByteBufAllocator(new AdaptiveRecvByteBufAllocator(64, READ_BYTES, READ_BYTES))
                            .setWriteBufferWaterMark(new WriteBufferWaterMark(256 << 10, 1 << 20));
                }
                channel.pipeline().addLast(end);
            }
        };
    }

    private static final class Checker extends NettyEnd {
        private final boolean echo;

        Checker(boolean echo) {
            this.echo = echo;
        }

        @Override
        void onTick(Channel channel, long number) {
            if (echo) {
                channel.writeAndFlush(tick(channel, number), channel.voidPromise());
            }
        }

        @Override
        void onMark(Channel channel, long mark, long ticks) {
            if (mark == Messages.END) {
                finished.complete(true);
            } else {
                Messages.checkMark(mark, ticks);
                channel.writeAndFlush(mark(channel, ticks), channel.voidPromise());
            }
        }
    }

    private abstract static class Driver extends NettyEnd {
        /** Called from outside the event loop. */
        abstract Map<String, Double> measure(Trial trial, Channel channel) throws Exception;
    }

    /** Times round trips on the event loop. {@link Meter} waits for each, which would add two thread hand-offs. */
    private static final class Pinger extends Driver {
        private final Histogram nanos = new Histogram(Trial.PATIENCE.toNanos(), 3);
        private volatile CompletableFuture<Boolean> stopped = new CompletableFuture<>();
        private long stopAt;
        private long sent;
        private long sentAt;

        @Override
        Map<String, Double> measure(Trial trial, Channel channel) throws Exception {
            return Meter.latencies(trial, time -> playFor(time, channel), nanos);
        }

        private void playFor(Duration time, Channel channel) throws Exception {
            stopAt = System.nanoTime() + time.toNanos();
            stopped = new CompletableFuture<>();
            channel.eventLoop().execute(() -> ping(channel));
            CompletableFuture.anyOf(stopped, finished).get();
        }

        @Override
        void onTick(Channel channel, long number) {
            long now = System.nanoTime();
            nanos.recordValue(now - sentAt);
            if (now - stopAt < 0) {
                ping(channel);
            } else {
                stopped.complete(true);
            }
        }

        @Override
        void onMark(Channel channel, long mark, long ticks) {
            throw new IllegalStateException("expected a tick, but got mark " + mark);
        }

        private void ping(Channel channel) {
            sentAt = System.nanoTime();
            channel.writeAndFlush(tick(channel, ++sent), channel.voidPromise());
        }
    }

    /** Hands the event loop thousands of ticks at a time, and stays one such batch ahead of the socket. */
    private static final class Streamer extends Driver {
        private volatile CompletableFuture<Long> answer = new CompletableFuture<>();

        @Override
        Map<String, Double> measure(Trial trial, Channel channel) throws Exception {
            return Meter.throughput(trial, new Meter.Flow() {
                private ChannelPromise earlier = channel.newPromise().setSuccess();

                @Override
                public void send(long first, long last) throws InterruptedException {
                    ChannelPromise written = channel.newPromise();
                    channel.eventLoop().execute(() -> write(channel, first, last, written));
                    earlier.sync();
                    earlier = written;
                }

                @Override
                public void awaitChecked(long last) throws Exception {
                    answer = new CompletableFuture<>();
                    channel.writeAndFlush(mark(channel, last)).sync();
                    CompletableFuture.anyOf(answer, finished).get();
                    Messages.checkMark(answer.get(), last);
                }
            });
        }

        private static void write(Channel channel, long first, long last, ChannelPromise written) {
            for (long number = first; number <= last; number++) {
                channel.write(tick(channel, number), channel.voidPromise());
                if (number % TICKS_PER_FLUSH == 0) {
                    channel.flush();
                }
            }
            channel.writeAndFlush(Unpooled.EMPTY_BUFFER, written);
        }

        @Override
        void onTick(Channel channel, long number) {
            throw new IllegalStateException("expected a mark, but got tick " + number);
        }

        @Override
        void onMark(Channel channel, long mark, long ticks) {
            answer.complete(mark);
        }
    }
}
