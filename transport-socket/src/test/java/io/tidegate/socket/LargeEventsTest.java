package io.tidegate.socket;

import static io.tidegate.socket.LinkEnd.COPIED;
import static io.tidegate.socket.LinkPair.body;
import static io.tidegate.socket.LinkPair.contents;
import static io.tidegate.socket.LinkPair.random;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.socket.LinkEnd.Pull;
import io.tidegate.spi.Body;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LargeEventsTest {
    private static final int BIG = 32 << 20;

    @AutoClose
    private final LinkPair pair = new LinkPair();

    private final LinkEnd sender = pair.sender;
    private final LinkEnd receiver = pair.receiver;

    LargeEventsTest() throws IOException {}

    @ParameterizedTest
    @CsvSource({"false,1,1,1", "false,5000003,5000003,5000003", "false,70001,150,999", "true,5000003,1000001,700001"})
    void aBodyArrivesHoweverItsEndsAreCut(boolean unix, int length, int from, int to, @TempDir Path folder)
            throws IOException {
        try (LinkPair link = new LinkPair(unix ? "unix:" + folder.resolve("s") : "", 1024)) {
            link.sender.sendEvent(random(3));
            Pull pull = link.offer(body(random(length), from));
            link.sender.sendEvent(random(4));

            Body target = body(new byte[length], to);
            pull.grant(target, pull.length);
            link.runUntil(pull::hasEnded);

            assertThat(link.receiver.frames).containsExactly(random(3), random(4));
            assertThat(Arrays.mismatch(contents(target), random(length))).isEqualTo(-1);
            assertThat(pull.outcomes).containsExactly(COPIED);
        }
    }

    @Test
    void nothingIsSentBeyondTheGrant() throws IOException {
        Pull pull = pair.offer(body(random(1 << 20)));
        Body target = body(new byte[1 << 20]);
        long before = sender.wire.bytesWritten;

        pull.grant(target, 1000);
        pair.runUntil(() -> pull.openChunks == 0);
        sender.link.flush();
        assertThat(sender.wire.bytesWritten - before).isEqualTo(RangeFrames.DATA_PREFIX + 1000);
        assertThat(pull.outcomes).isEmpty();

        pull.grant(target, (1 << 20) - 1000);
        pair.runUntil(pull::hasEnded);
        assertThat(contents(target)).isEqualTo(random(1 << 20));
    }

    @Test
    void smallEventsAndShortBodiesPassALongBody() throws IOException {
        Pull longPull = startBigTransfer();
        sender.sendEvent(random(8));
        Pull brief = pair.offer(body(random(100_000)));
        brief.grant(body(new byte[100_000]), 100_000);
        pair.runUntil(brief::hasEnded);
        assertThat(receiver.frames).hasSize(1);
        assertThat(longPull.outcomes).isEmpty();
        pair.runUntil(() -> longPull.outcomes.contains(COPIED));
    }

    @Test
    void noDataFollowsTheFramesSentAfterATransferWasStopped() throws IOException {
        Pull pull = startBigTransfer();

        pull.exported.stopSending();
        sender.sendEvent(random(8));
        pair.runUntil(() -> !receiver.frames.isEmpty());
        pull.source.sendingStopped();
        pull.exported.release();
        Pull next = pair.offer(body(random(10)));
        next.grant(body(new byte[10]), 10);
        pair.runUntil(next::hasEnded);

        assertThat(pull.outcomes).containsExactly("the sender stopped sending");
        assertThat(next.outcomes).containsExactly(COPIED);
        assertThat(sender.wire.bytesWritten).isLessThan(BIG / 2);
    }

    @Test
    void aGrantThatCrossesTheStopIsIgnored() throws IOException {
        Pull pull = pair.offer(body(random(10)));

        pull.exported.stopSending();
        pull.grant(body(new byte[10]), 10);
        receiver.sendEvent(random(8));
        pair.runUntil(() -> !sender.frames.isEmpty());
        sender.link.flush();

        assertThat(sender.wire.bytesWritten).isZero();
    }

    @Test
    void onlyTheGrantedRangesAreSent() throws IOException {
        Pull pull = pair.offer(body(new byte[] {1, 2, 3, 4, 5, 6}));
        Body target = body(new byte[6]);

        pull.grant(target, 2);
        pull.skip(3);
        pull.grant(target, 1);
        pair.runUntil(pull::hasEnded);

        assertThat(contents(target)).containsExactly(1, 2, 0, 0, 0, 6);
    }

    @Test
    void closingHandsBackEveryChunk() throws IOException {
        Pull pull = startBigTransfer();
        receiver.link.close();
        assertThat(pull.openChunks).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {13, 5000, 200_000})
    void mixedTrafficSurvivesReadsAndWritesCutAnywhere(int mostPerCall) throws IOException {
        Random random = new Random(mostPerCall);
        sender.wire.mostPerCall = () -> 1 + random.nextInt(mostPerCall);
        receiver.wire.mostPerCall = sender.wire.mostPerCall;
        List<byte[]> events = new ArrayList<>();
        List<Pull> offers = new ArrayList<>();
        List<Body> targets = new ArrayList<>();
        for (int i = 0; i < 60; i++) {
            int length = 2 + random.nextInt(3 * mostPerCall);
            offers.add(pair.offer(body(random(length), length / (1 + random.nextInt(2)))));
            targets.add(body(new byte[length], length / (1 + random.nextInt(2))));
            events.add(random(random.nextInt(Math.min(60_000, 3 * mostPerCall))));
            sender.sendEvent(events.get(i));
            Pull pull = offers.get(i);
            int first = 1 + random.nextInt(length - 1);
            pull.grant(targets.get(i), first);
            pull.grant(targets.get(i), length - first);
        }
        pair.runUntil(() -> offers.stream().allMatch(offer -> offer.outcomes.contains(COPIED)));

        assertThat(receiver.frames).containsExactlyElementsOf(events);
        for (Body target : targets) {
            assertThat(Arrays.mismatch(contents(target), random((int) target.length())))
                    .isEqualTo(-1);
        }
    }

    private Pull startBigTransfer() throws IOException {
        Pull pull = pair.offer(body(new byte[BIG]));
        pull.grant(body(new byte[BIG]), BIG);
        pair.runUntil(() -> sender.wire.bytesWritten > 100_000);
        return pull;
    }
}
