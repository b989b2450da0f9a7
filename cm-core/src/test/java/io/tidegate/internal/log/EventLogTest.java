package io.tidegate.internal.log;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class EventLogTest {
    private final PagePool pages = new PagePool();
    private final List<String> trimmed = new ArrayList<>();
    private final EventLog<String> log = new EventLog<>(pages, Gaps.NONE, trimmed::add);

    @Test
    void aPositionReadsEveryRecordInOrderAcrossPagesWhileTheLogIsTrimmedBehindIt() {
        LogPosition<String> position = log.start();
        var random = new Random(1);
        long read = 0;
        for (int round = 0; round < 300; round++) {
            for (int i = random.nextInt(40); i > 0; i--) {
                append(random.nextInt(random.nextBoolean() ? 100 : 70_000), null);
            }
            for (int i = random.nextInt(45); i > 0 && position.hasNext(); i--) {
                assertThat(position.sequence()).isEqualTo(++read);
                position.skipTo(read);
                log.trimTo(read);
            }
        }
        position.skipTo(log.endIndex());

        assertThat(read).isGreaterThan(4000);
        assertThat(position.hasNext()).isFalse();
        assertThat(position.offset()).isEqualTo(log.endOffset()).isEqualTo(log.appendedOffset());
    }

    @Test
    void busyLogsThatShareAPoolShareACachesWorthOfPages() {
        assertThat(pageSizesOf(1)).containsOnly(64 << 10);
        assertThat(pageSizesOf(100)).containsOnly(4 << 10);
    }

    private List<Integer> pageSizesOf(int count) {
        List<EventLog<String>> logs = Stream.generate(() -> new EventLog<String>(pages, Gaps.NONE, trimmed::add))
                .limit(count)
                .toList();
        for (int round = 0; round < 1000; round++) {
            for (EventLog<String> busy : logs) {
                busy.claim(512);
                busy.commit(1, 512, 512);
                busy.trimTo(round);
            }
        }
        return logs.stream().map(busy -> busy.claim(0).capacity()).toList();
    }

    @Test
    void aRunIsCutAfterTheLastRecordThatFitsOrElseAfterTheFirst() {
        ByteBuffer page = ByteBuffer.allocate(400).order(ByteOrder.LITTLE_ENDIAN);
        int at = 0;
        for (int length : new int[] {20, 24, 17, 40, 16, 16, 100, 16}) {
            at += EventRecord.finish(page, at, EventRecord.word(length, 0, 1));
        }

        assertThat(IntStream.of(0, 47, 48, 111, 112, 143, 247, 248).map(limit -> EventRecord.cutRun(page, 0, limit)))
                .containsExactly(24, 24, 48, 72, 112, 128, 144, 248);
    }

    @Test
    void aBodyIsLetGoAsSoonAsItIsPassedEvenIfNothingFollows() {
        append(8, "first");
        append(8, null);
        append(8, "last");

        log.trimTo(0);
        assertThat(trimmed).isEmpty();
        log.trimTo(2);
        assertThat(trimmed).containsExactly("first");
        log.trimTo(3);
        log.trimTo(Long.MAX_VALUE);
        assertThat(trimmed).containsExactly("first", "last");
        assertThat(log.endOffset()).isEqualTo(3 * 24 + 2 * EventLog.BODY_CHARGE);
    }

    @Test
    void aPositionThatJumpsStillOwesEveryGapThatItPassed() {
        LogPosition<String> position = log.start();
        for (int i = 0; i < 5; i++) {
            log.setGaps(log.gaps().plus(10, i == 1));
            append(8, null);
            append(8, null);
        }

        position.skipTo(7);

        assertThat(position.told()).isEqualTo(Gaps.NONE);
        assertThat(position.gaps()).isEqualTo(new Gaps(40, 1));
        assertThat(position.copy().told()).isEqualTo(new Gaps(40, 1));
        position.skipTo(8);
        assertThat(position.copy().told())
                .as("a newcomer hears of the gap just before it")
                .isEqualTo(new Gaps(40, 1));
        assertThat(position.gaps()).isEqualTo(new Gaps(50, 1));
    }

    @Test
    @Timeout(120)
    void aReaderOnAnotherThreadSeesOnlyWholeRecords() {
        int count = 500_000;
        LogPosition<String> position = log.start();
        var read = new AtomicLong();
        var writer = CompletableFuture.runAsync(() -> {
            for (int i = 0; i < count; i++) {
                append(i % 200, null);
            }
        });

        while (read.get() < count
                && !writer.isCompletedExceptionally()
                && !Thread.currentThread().isInterrupted()) {
            if (position.hasNext()) {
                long word = position.page().getLong(position.at());
                assertThat(EventRecord.length(word)).isEqualTo(EventRecord.HEADER + read.get() % 200);
                assertThat(position.sequence()).isEqualTo(read.incrementAndGet());
                position.advance(1, EventRecord.room(word));
                log.trimTo(position.index());
            }
        }

        assertThat(read).hasValue(count);
    }

    private void append(int valueBytes, String body) {
        ByteBuffer record =
                ByteBuffer.allocate(EventRecord.HEADER + valueBytes + 8).order(ByteOrder.LITTLE_ENDIAN);
        EventRecord.putSequence(record, 0, log.appendedCount() + 1);
        EventRecord.finish(record, 0, EventRecord.word(EventRecord.HEADER + valueBytes, 0, 1));
        log.append(record, 0, body, body == null ? 0 : 1000, EventLog.BODY_CHARGE);
    }
}
