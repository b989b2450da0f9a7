package io.tidegate.socket;

import static io.tidegate.socket.LinkEnd.COPIED;
import static io.tidegate.socket.LinkPair.body;
import static io.tidegate.socket.LinkPair.contents;
import static io.tidegate.socket.LinkPair.random;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.socket.LinkEnd.Announced;
import io.tidegate.socket.LinkEnd.Offered;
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
            Offered offer = link.sender.offer(body(random(length), from), random(13));
            link.sender.sendEvent(random(4));
            Announced pull = link.awaitAnnounced(0);
            Body target = body(new byte[length], to);
            pull.grant(target, pull.length);
            link.runUntil(() -> !offer.outcomes.isEmpty());

            assertThat(pull.head).isEqualTo(random(13));
            assertThat(pull.framesBefore).isEqualTo(1);
            assertThat(Arrays.mismatch(contents(target), random(length))).isEqualTo(-1);
            assertThat(pull.outcomes).isEqualTo(offer.outcomes).containsExactly(COPIED);
        }
    }

    @Test
    void nothingIsSentBeyondTheGrant() throws IOException {
        Offered offer = sender.offer(body(random(1 << 20)));
        Announced pull = pair.awaitAnnounced(0);
        Body target = body(new byte[1 << 20]);
        long before = sender.wire.bytesWritten;

        pull.grant(target, 1000);
        pair.runUntil(() -> pull.openChunks == 0);
        sender.link.flush();
        assertThat(sender.wire.bytesWritten - before).isEqualTo(BulkFrames.DATA_PREFIX + 1000);
        assertThat(pull.outcomes).isEmpty();

        pull.grant(target, (1 << 20) - 1000);
        pair.runUntil(() -> !offer.outcomes.isEmpty());
        assertThat(contents(target)).isEqualTo(random(1 << 20));
    }

    @Test
    void smallEventsAndShortBodiesPassALongBody() throws IOException {
        Announced longPull = startBigTransfer();
        sender.sendEvent(random(8));
        Offered brief = sender.offer(body(random(100_000)));
        pair.awaitAnnounced(1).grant(body(new byte[100_000]), 100_000);

        pair.runUntil(() -> !brief.outcomes.isEmpty());
        assertThat(receiver.frames).hasSize(1);
        assertThat(longPull.outcomes).isEmpty();
        pair.runUntil(() -> longPull.outcomes.contains(COPIED));
    }

    @Test
    void aCancelStopsATransferUnderWay() throws IOException {
        Offered offer = sender.offer(body(new byte[BIG]));
        Announced pull = grantBigTransfer();
        sender.link.cancel(offer);
        sender.link.cancel(offer);
        pair.runUntil(() -> !offer.outcomes.isEmpty());

        assertThat(pull.outcomes).isEqualTo(offer.outcomes).containsExactly("the sender withdrew the event");
        assertThat(sender.wire.bytesWritten).isLessThan(BIG / 2);
    }

    @Test
    void anAbortStopsATransferUnderWayAndTellsTheSenderWhy() throws IOException {
        Offered offer = sender.offer(body(new byte[BIG]));
        Announced pull = grantBigTransfer();
        pull.source.abort("closed");
        pair.runUntil(() -> !offer.outcomes.isEmpty());

        assertThat(pull.outcomes).isEqualTo(offer.outcomes).containsExactly("closed");
        assertThat(sender.wire.bytesWritten).isLessThan(BIG / 2);
    }

    @Test
    void aCancelThatCrossesTheResponseIsHarmless() throws IOException {
        Offered offer = sender.offer(body(random(10)));
        Announced pull = pair.awaitAnnounced(0);
        pull.source.abort("no\033room");
        sender.link.cancel(offer);
        pair.runUntil(() -> !offer.outcomes.isEmpty());
        assertThat(offer.outcomes).containsExactly("no room");

        Offered next = sender.offer(body(random(10)));
        pair.awaitAnnounced(1).grant(body(new byte[10]), 10);
        pair.runUntil(() -> !next.outcomes.isEmpty());
        assertThat(next.outcomes).containsExactly(COPIED);
        assertThat(pull.outcomes).hasSize(1);
    }

    @Test
    void closingHandsBackEveryChunk() throws IOException {
        Announced pull = startBigTransfer();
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
        List<Offered> offers = new ArrayList<>();
        List<Body> targets = new ArrayList<>();
        for (int i = 0; i < 60; i++) {
            int length = 2 + random.nextInt(3 * mostPerCall);
            offers.add(sender.offer(body(random(length), length / (1 + random.nextInt(2)))));
            targets.add(body(new byte[length], length / (1 + random.nextInt(2))));
            events.add(random(random.nextInt(Math.min(60_000, 3 * mostPerCall))));
            sender.sendEvent(events.get(i));
            Announced pull = pair.awaitAnnounced(i);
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

    private Announced startBigTransfer() throws IOException {
        sender.offer(body(new byte[BIG]));
        return grantBigTransfer();
    }

    private Announced grantBigTransfer() throws IOException {
        Announced pull = pair.awaitAnnounced(0);
        pull.grant(body(new byte[BIG]), BIG);
        pair.runUntil(() -> sender.wire.bytesWritten > 100_000);
        return pull;
    }
}
