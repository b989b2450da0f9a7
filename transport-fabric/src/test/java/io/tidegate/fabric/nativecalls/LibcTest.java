package io.tidegate.fabric.nativecalls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.kenai.jffi.Library;
import io.tidegate.fabric.testing.NeedsLibfabric;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class LibcTest {
    private static final int PID = (int) ProcessHandle.current().pid();

    @Test
    void aCallGivesItsResultAndKeepsErrno() {
        assertThat(Libc.unavailable()).isEmpty();
        assertThat(Libc.functions().close(-1)).isEqualTo(-1);
        assertThat(Native.errno()).isEqualTo(9);
    }

    /** Were they global, a second libfabric in this process would call the first one's functions. */
    @Test
    @NeedsLibfabric
    void aLoadedLibfabricKeepsItsSymbolsToItself() {
        assertThat(Library.getDefault().getSymbolAddress("fi_getinfo")).isZero();
    }

    @Test
    void aProcessReadCopiesBytesAndReportsABadAddress() {
        ByteBuffer source = ByteBuffer.allocateDirect(5).put(0, new byte[] {1, 2, 3, 4, 5});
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
