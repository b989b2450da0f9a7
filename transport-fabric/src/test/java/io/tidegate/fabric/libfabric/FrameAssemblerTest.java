package io.tidegate.fabric.libfabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.spi.Frames;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FrameAssemblerTest {
    private static final long TAG = 42;

    private final End end = new End();
    private final FrameAssembler assembler = new FrameAssembler(TAG, 16);

    @BeforeEach
    void start() {
        assembler.start(end);
    }

    private boolean arrive(long tag, int number, long post, boolean continued) {
        ByteBuffer message = ByteBuffer.allocateDirect(24).order(ByteOrder.LITTLE_ENDIAN);
        MessageHeader.write(message, 0, tag, number, 0, continued);
        message.putLong(MessageHeader.BYTES, Frames.header(8, 1, 0, number));
        return assembler.accept(message, 0, 24, post);
    }

    @Test
    void aMessageThatCompletesBeforeAnEarlierOneWaitsForIt() {
        arrive(TAG, 1, 11, false);
        assembler.release(10);
        assertThat(end.frames).isZero();

        arrive(TAG, 0, 10, false);
        assembler.release(12);
        assertThat(end.frames).isEqualTo(2);
        assertThat(assembler.fault()).isNull();
    }

    @Test
    void aGapIsAFaultOnceNoEarlierReceiveIsOpenAndNothingFollowsIt() {
        arrive(TAG, 1, 11, false);
        assembler.release(12);
        arrive(TAG, 0, 12, false);

        assertThat(assembler.fault()).contains("message 0", "lost");
        assertThat(end.frames).isZero();
    }

    @Test
    void aRepeatIsAFault() {
        arrive(TAG, 0, 0, false);
        arrive(TAG, 0, 1, false);

        assertThat(assembler.fault()).contains("twice");
        assertThat(end.frames).isEqualTo(1);
    }

    @Test
    void aWrongTagChangesNothing() {
        assertThat(arrive(TAG + 1, 0, 0, false)).isFalse();
        assertThat(arrive(TAG, 0, 1, false)).isTrue();

        assertThat(assembler.fault()).isNull();
        assertThat(end.frames).isEqualTo(1);
    }

    @Test
    void aFrameThatNeverEndsIsAFault() {
        for (int i = 0; i < 3; i++) {
            arrive(TAG, i, i, true);
        }

        assertThat(assembler.fault()).contains("more than 16 bytes");
    }

    @Test
    void theTwoDirectionsHaveDifferentTags() {
        assertThat(MessageHeader.tag(new byte[32], true)).isNotEqualTo(MessageHeader.tag(new byte[32], false));
    }
}
