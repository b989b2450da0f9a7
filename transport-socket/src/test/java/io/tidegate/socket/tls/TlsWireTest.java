package io.tidegate.socket.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.attr.AttrList;
import io.tidegate.spi.Wire;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TlsWireTest {
    private static AttrList dialler;
    private static AttrList listener;

    @BeforeAll
    static void issue(@TempDir Path folder) throws Exception {
        var authority = new Authority(folder, "ours");
        dialler = authority.trusted();
        listener = authority.issue("localhost").asPem();
    }

    @ParameterizedTest
    @CsvSource({"4096, 1, 20000", "4096, 7, 40000", "5000, 3000, 200000", "200000, 40000, 400000", "200000, 0, 400000"})
    void bytesArriveWholeHoweverTheyAreCutWithNoCallThatASelectorWouldNotMake(int capacity, int cut, int length)
            throws IOException {
        TlsPair pair = open(capacity, cut);
        var there = new Flow(pair.dialler(), pair.socket(), pair.listener(), length);
        var back = new Flow(pair.listener(), pair.socket().peer(), pair.dialler(), length + 1);

        for (int turn = 0; turn < 500_000 && !(there.isDone() && back.isDone()); turn++) {
            there.write();
            back.write();
            there.read();
            back.read();
        }

        there.assertArrived();
        back.assertArrived();
    }

    @Test
    void eachEndReadsAndWritesAtOnceWhileKeysAreUpdated() throws Exception {
        CutWire socket = CutWire.pair(30_000, 9_000);
        SSLContext context = SSLContext.getInstance("TLSv1.3");
        context.init(new KeyManager[] {new KeyFiles(listener).identity()}, null, null);
        SSLEngine engine = context.createSSLEngine();
        engine.setUseClientMode(false);
        TlsPair pair = new TlsPair(
                        socket,
                        Tls.load(dialler).dialled(socket, "localhost"),
                        new TlsWire(socket.peer(), engine, new Causes(false, true), false))
                .open();
        var there = new Flow(pair.dialler(), socket, pair.listener(), 600_000);
        var back = new Flow(pair.listener(), socket.peer(), pair.dialler(), 600_001);
        // After the first, a handshake of TLS 1.3 is a key update that the peer must answer.
        back.beforeWrite = engine::beginHandshake;

        List<Callable<Void>> jobs = new ArrayList<>();
        for (Flow flow : List.of(there, back)) {
            for (Step step : List.<Step>of(flow::write, flow::read)) {
                jobs.add(() -> {
                    while (!(there.isDone() && back.isDone()) && !Thread.interrupted()) {
                        step.run();
                        Thread.yield();
                    }
                    return null;
                });
            }
        }
        ExecutorService threads = Executors.newFixedThreadPool(jobs.size());
        try {
            for (Future<Void> job : threads.invokeAll(jobs, 60, TimeUnit.SECONDS)) {
                job.get();
            }
        } finally {
            threads.shutdownNow();
        }

        there.assertArrived();
        back.assertArrived();
    }

    @Test
    void theSocketCarriesNoPlainTextAndAnAlteredRecordEndsTheStream() throws IOException {
        TlsPair pair = open(10_000, 0);
        pair.dialler().write(text("the first secret"));
        pair.dialler().write(text("the second secret"));
        ByteBuffer inFlight = pair.socket().peer().inFlight();
        assertThat(new String(inFlight.array(), ISO_8859_1)).doesNotContain("secret");

        inFlight.array()[inFlight.position() - 20] ^= 1;

        ByteBuffer target = ByteBuffer.allocate(100);
        pair.listener().read(target);
        assertThat(target.flip()).isEqualTo(text("the first secret"));
        assertThat(pair.listener().hasUnread()).isTrue();
        assertThatThrownBy(() -> pair.listener().read(target.clear())).isInstanceOf(SSLException.class);
    }

    @Test
    void whatWasWrittenBeforeACloseIsReadBeforeTheEnd() throws IOException {
        TlsPair pair = open(10_000, 0);
        pair.dialler().write(text("ab"));
        pair.dialler().close();

        assertThat(pair.listener().read(ByteBuffer.allocate(1))).isEqualTo(1);
        assertThat(pair.listener().read(ByteBuffer.allocate(9))).isEqualTo(1);
        assertThat(pair.listener().read(ByteBuffer.allocate(9))).isEqualTo(-1);
    }

    @Test
    void anOverlongRecordIsRefusedByItsHeader() throws IOException {
        TlsPair pair = open(10_000, 0);
        pair.socket().write(ByteBuffer.wrap(new byte[] {23, 3, 3, -1, -1}));

        assertThatThrownBy(() -> pair.listener().read(ByteBuffer.allocate(9)))
                .hasMessageContaining("a record of 65535 bytes is over the limit");
    }

    @Test
    void aHangUpDuringTheHandshakeMayBeRetried() throws IOException {
        TlsPair pair = TlsPair.on(CutWire.pair(10_000, 0), dialler, listener);
        pair.dialler().finishConnect();
        pair.listener().close();

        assertThatThrownBy(pair.dialler()::finishConnect)
                .isNotInstanceOf(SSLException.class)
                .hasMessageContaining("during the TLS handshake");
    }

    private static TlsPair open(int capacity, int cut) throws IOException {
        return TlsPair.on(CutWire.pair(capacity, cut), dialler, listener).open();
    }

    private static ByteBuffer text(String text) {
        return ByteBuffer.wrap(text.getBytes(ISO_8859_1));
    }

    private interface Step {
        void run() throws IOException;
    }

    /** Random bytes on their way, written and read in pieces of any size. */
    private static final class Flow {
        private final Wire from;
        private final CutWire socket;
        private final Wire to;
        private final byte[] sent;
        private final byte[] received;
        private final Random writes = new Random(1);
        private final Random reads = new Random(2);
        private Step beforeWrite = () -> {};
        private int written;
        private boolean flushed = true;
        private volatile int arrived;

        Flow(Wire from, CutWire socket, Wire to, int length) {
            this.from = from;
            this.socket = socket;
            this.to = to;
            sent = new byte[length];
            received = new byte[length];
            new Random(length).nextBytes(sent);
        }

        void write() throws IOException {
            if (!flushed) {
                flushed = socket.isWritable() && from.flush();
            } else if (written < sent.length) {
                beforeWrite.run();
                int first = size(writes, sent.length - written);
                int second = size(writes, sent.length - written - first);
                ByteBuffer[] parts = {
                    ByteBuffer.wrap(sent, written, first), ByteBuffer.wrap(sent, written + first, second), null
                };
                written += (int) from.write(parts, 2);
                flushed = from.flush();
            }
        }

        void read() throws IOException {
            int before = arrived;
            if (!isDone() && (to.hasUnread() || socket.peer().isReadable())) {
                arrived = before + to.read(ByteBuffer.wrap(received, before, size(reads, sent.length - before)));
            }
        }

        boolean isDone() {
            return arrived == sent.length;
        }

        void assertArrived() {
            assertThat(ByteBuffer.wrap(received).mismatch(ByteBuffer.wrap(sent)))
                    .as("the first wrong byte, after %d arrived", arrived)
                    .isEqualTo(-1);
        }

        private static int size(Random random, int most) {
            return Math.min(most, random.nextInt(2 << random.nextInt(17)));
        }
    }
}
