package io.tidegate.fabric.ofi;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.spi.Frames;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class InboxTest {
    private static final long TAG = 42;

    private final End end = new End();
    private final Inbox inbox = new Inbox(TAG, 16);

    @BeforeEach
    void start() {
        inbox.start(end);
    }

    private boolean arrive(long tag, int number, long post, boolean continued) {
        ByteBuffer message = ByteBuffer.allocateDirect(24).order(ByteOrder.LITTLE_ENDIAN);
        Envelope.write(message, 0, tag, number, 0, continued);
        message.putLong(Envelope.BYTES, Frames.header(8, 1, 0, number));
        return inbox.accept(message, 0, 24, post);
    }

    @Test
    void aMessageThatCompletesBeforeAnEarlierOneWaitsForIt() {
        arrive(TAG, 1, 11, false);
        inbox.release(10);
        assertThat(end.frames).isZero();

        arrive(TAG, 0, 10, false);
        inbox.release(12);
        assertThat(end.frames).isEqualTo(2);
        assertThat(inbox.fault()).isNull();
    }

    @Test
    void aGapIsAFaultOnceNoEarlierReceiveIsOpenAndNothingFollowsIt() {
        arrive(TAG, 1, 11, false);
        inbox.release(12);
        arrive(TAG, 0, 12, false);

        assertThat(inbox.fault()).contains("message 0", "lost");
        assertThat(end.frames).isZero();
    }

    @Test
    void aRepeatIsAFault() {
        arrive(TAG, 0, 0, false);
        arrive(TAG, 0, 1, false);

        assertThat(inbox.fault()).contains("twice");
        assertThat(end.frames).isEqualTo(1);
    }

    @Test
    void aWrongTagChangesNothing() {
        assertThat(arrive(TAG + 1, 0, 0, false)).isFalse();
        assertThat(arrive(TAG, 0, 1, false)).isTrue();

        assertThat(inbox.fault()).isNull();
        assertThat(end.frames).isEqualTo(1);
    }

    @Test
    void aFrameThatNeverEndsIsAFault() {
        for (int i = 0; i < 3; i++) {
            arrive(TAG, i, i, true);
        }

        assertThat(inbox.fault()).contains("more than 16 bytes");
    }

    @Test
    void theTwoDirectionsHaveDifferentTags() {
        assertThat(Envelope.tag(new byte[32], true)).isNotEqualTo(Envelope.tag(new byte[32], false));
    }
}
