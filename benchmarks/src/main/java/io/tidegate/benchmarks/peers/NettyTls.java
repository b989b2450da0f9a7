package io.tidegate.benchmarks.peers;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.tidegate.benchmarks.trial.Meter;
import io.tidegate.benchmarks.trial.Rendezvous;
import io.tidegate.benchmarks.trial.Trial;
import io.tidegate.benchmarks.trial.Work;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;

/**
 * Large payloads through Netty on epoll, with the JDK's TLS 1.3 and its first cipher, as Tidegate has. Payloads follow one another
 * with no framing, and the far end answers each with a byte once it has checked it.
 */
@SuppressWarnings("FutureReturnValueIgnored") // a write with a void promise reports its failure to the pipeline
public final class NettyTls extends Peer {
    private static final String PASSWORD = "throw-away";

    private static final int READ_BYTES = 256 << 10;

    /** The handler encrypts all that is flushed before it sends any, so larger pieces would fall out of the cache. */
    private static final int PIECE_BYTES = 256 << 10;

    public NettyTls() {
        super(Map.of("jdk", Set.of(Work.BULK)));
    }

    @Override
    void far(Trial trial) throws Exception {
        makeCertificate(trial);
        var keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(store(trial), PASSWORD.toCharArray());
        var end = new PayloadChecker(trial);
        EventLoopGroup loop = NettyTcp.newLoop();
        try {
            Channel server = new ServerBootstrap()
                    .group(loop)
                    .channel(EpollServerSocketChannel.class)
                    .childHandler(setUp(SslContextBuilder.forServer(keys), end))
                    .bind(InetAddress.getLoopbackAddress(), 0)
                    .sync()
                    .channel();
            Rendezvous.tell(trial, ADDRESS, Integer.toString(((InetSocketAddress) server.localAddress()).getPort()));
            end.closed.acquire();
        } finally {
            loop.shutdownGracefully(0, 1, TimeUnit.SECONDS);
        }
    }

    @Override
    Map<String, Double> near(Trial trial) throws Exception {
        int port = Integer.parseInt(Rendezvous.await(trial, ADDRESS));
        var trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store(trial));
        var answers = new Semaphore(0);
        var counter = new SimpleChannelInboundHandler<ByteBuf>() {
            @Override
            protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
                answers.release(bytes.readableBytes());
            }
        };
        EventLoopGroup loop = NettyTcp.newLoop();
        try {
            Channel channel = new Bootstrap()
                    .group(loop)
                    .channel(EpollSocketChannel.class)
                    .handler(setUp(SslContextBuilder.forClient().trustManager(trust), counter))
                    .connect(InetAddress.getLoopbackAddress(), port)
                    .sync()
                    .channel();
            Map<String, Double> figures = Meter.throughput(trial, new PayloadSender(trial, channel, answers));
            channel.close().sync();
            return figures;
        } finally {
            loop.shutdownGracefully(0, 1, TimeUnit.SECONDS);
        }
    }

    private static void makeCertificate(Trial trial) throws IOException, InterruptedException {
        var keytool = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
        keytool.command().addAll(List.of("-genkeypair", "-keyalg", "EC", "-dname", "CN=localhost"));
        keytool.command().addAll(List.of("-ext", "san=ip:127.0.0.1,dns:localhost", "-storepass", PASSWORD));
        keytool.command().addAll(List.of("-keystore", storeFile(trial).toString()));
        if (keytool.inheritIO().start().waitFor() != 0) {
            throw new IOException("keytool made no certificate");
        }
    }

    private static Path storeFile(Trial trial) {
        return trial.folder().resolve("certificate.p12");
    }

    private static KeyStore store(Trial trial) throws Exception {
        return KeyStore.getInstance(storeFile(trial).toFile(), PASSWORD.toCharArray());
    }

    private static ChannelInitializer<Channel> setUp(SslContextBuilder tls, SimpleChannelInboundHandler<ByteBuf> end)
            throws IOException {
        SslContext context =
                tls.sslProvider(SslProvider.JDK).protocols("TLSv1.3").build();

        return new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel channel) {
                channel.config().setOption(ChannelOption.TCP_NODELAY, true);
                channel.config().setRecvByteBufAllocator(new AdaptiveRecvByteBufAllocator(64, READ_BYTES, READ_BYTES));
                channel.pipeline().addLast(context.newHandler(channel.alloc(), "localhost", 0), end);
            }
        };
    }

    /** Stays one piece ahead of the socket. Two sources take turns, so that one is written while the other is sent. */
    private static final class PayloadSender implements Meter.Flow {
        private final Source[] sources;
        private final Channel channel;
        private final Semaphore answers;
        private ChannelFuture earlier;
        private long answered;

        PayloadSender(Trial trial, Channel channel, Semaphore answers) {
            sources = new Source[] {new Source(trial), new Source(trial)};
            this.channel = channel;
            this.answers = answers;
            earlier = channel.newSucceededFuture();
        }

        @Override
        public void send(long first, long last) throws InterruptedException {
            for (long number = first; number <= last; number++) {
                ByteBuffer payload = sources[(int) number & 1].payload(number);
                for (int at = 0; at < payload.limit(); at += PIECE_BYTES) {
                    ByteBuffer piece = payload.slice(at, Math.min(PIECE_BYTES, payload.limit() - at));
                    ChannelFuture written = channel.writeAndFlush(Unpooled.wrappedBuffer(piece));
                    earlier.sync();
                    earlier = written;
                }
            }
        }

        @Override
        public void awaitChecked(long last) throws InterruptedException {
            answers.acquire((int) (last - answered));
            answered = last;
        }
    }

    /** It belongs to the event loop. A payload that fails its check is never answered. */
    private static final class PayloadChecker extends SimpleChannelInboundHandler<ByteBuf> {
        private final Semaphore closed = new Semaphore(0);
        private final Trial trial;
        private final ByteBuffer body;
        private long checked;

        PayloadChecker(Trial trial) {
            this.trial = trial;
            body = Messages.allocate(trial.bytes());
        }

        @Override
        protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
            while (bytes.isReadable()) {
                bytes.readBytes(body.limit(Math.min(body.capacity(), body.position() + bytes.readableBytes())));
                if (body.position() == body.capacity()) {
                    trial.payload().check(body.flip(), ++checked, trial.bytes());
                    context.writeAndFlush(context.alloc().buffer(1).writeByte(1), context.voidPromise());
                }
            }
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            closed.release();
        }
    }
}
