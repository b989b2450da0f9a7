package io.tidegate.fabric.ffi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class LibcTest {
    private static final int PID = (int) ProcessHandle.current().pid();

    @Test
    void aCallGivesItsResultOrMinusErrno() {
        assertThat(Libc.unavailable()).isEmpty();
        assertThat((int) Libc.call("getpid")).isEqualTo(PID);
        assertThat(Libc.call("close", -1)).isEqualTo(-9);
        assertThat(Libc.call("no_such_function")).isEqualTo(-38);
    }

    @Test
    void aProcessReadCopiesBytesAndReportsABadAddress() {
        ByteBuffer source = Libc.string("tide");
        ByteBuffer target = ByteBuffer.allocateDirect(5);

        assertThat(Libc.processVmRead(PID, Libc.addressOf(target), Libc.addressOf(source), 5))
                .isEqualTo(5);
        assertThat(Libc.processVmRead(PID, Libc.addressOf(target), 8, 5)).isEqualTo(-14);
        assertThat(target).isEqualTo(source);
    }

    @Test
    void anAddressFollowsASliceAndNotThePosition() {
        ByteBuffer buffer = ByteBuffer.allocateDirect(64).position(8);

        assertThat(Libc.addressOf(buffer.slice(16, 8))).isEqualTo(Libc.addressOf(buffer) + 16);
        assertThatIllegalArgumentException().isThrownBy(() -> Libc.addressOf(ByteBuffer.allocate(8)));
    }
}
