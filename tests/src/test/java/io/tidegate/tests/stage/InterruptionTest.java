package io.tidegate.tests.stage;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.tests.support.Child;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class InterruptionTest extends StageFixture {
    private static final String SLOW = "--attrs pull.rate=4MB,memory.receive=2MiB";

    @Test
    void aRerunResumesAfterEitherSideIsKilled() throws IOException {
        random("big", 48 * MIB);
        Child receiver = receive(SLOW);
        Child first = send("big");
        awaitPartials(1, MIB);
        first.kill();
        receiver.awaitErr("was lost");

        long before = Files.size(partials().get(0));
        Child second = send("big --json");
        awaitPartials(1, before);
        receiver.kill();
        assertThat(second.awaitExit()).isEqualTo(1);
        assertThat(second.err()).contains("lost receiver", "again to resume");
        assertThat(field(second, "resumedBytes")).isEqualTo(before);
        assertThat(folder.resolve("out/big")).doesNotExist();

        long kept = Files.size(partials().get(0));
        receive("");
        assertThat(field(send("big --json").awaitSuccess(), "transferredBytes")).isEqualTo(48 * MIB - kept);
        assertThat(run("cmp big out/big && ls -A out")).isEqualTo("big\n");
    }

    @Test
    void aPartialFileThatTheFirstReleaseLeftIsResumed() throws IOException {
        try (InputStream pinned = getClass().getResourceAsStream("/pinned/1/partial-file.tar.gz")) {
            Files.copy(pinned, folder.resolve("left.tar.gz"));
        }
        // Its name holds the inode number of its folder, which no test can choose.
        run("""
                set -e; yes 'a partly staged file' | head -c 8388608 >checkpoint; mkdir out; tar -xozf left.tar.gz
                name=$(echo .tidegate-1-*); mv $name out/.tidegate-1-$(printf %x $(stat -c %i out))-${name#.tidegate-1-*-}
                """);
        long left = Files.size(partials().get(0));
        receive("");
        assertThat(field(send("checkpoint --json").awaitSuccess(), "resumedBytes"))
                .isEqualTo(left)
                .isGreaterThan(MIB);
        assertThat(run("cmp checkpoint out/checkpoint && ls -A out")).isEqualTo("checkpoint\n");
    }

    @Test
    void aPartialFileOfVersionOneIsResumedAsFarAsItAgrees() {
        random("123456789", 20 * MIB);
        // The key holds the two CRCs' published check values.
        run("mkdir out; { head -c " + 17 * MIB + " 123456789; echo damage; }"
                + " >out/.tidegate-1-$(printf %x $(stat -c %i out))-e3069283cbf43926-00000000000000aa.part");
        receive("");
        assertThat(field(send("123456789 --json").awaitSuccess(), "resumedBytes"))
                .isEqualTo(16 * MIB);
        assertThat(run("cmp 123456789 out/123456789 && ls -A out")).isEqualTo("123456789\n");
    }

    @Test
    void ofTwoSendersOfOnePathTheLaterToFinishIsRefused() {
        random("a/same", 8 * MIB);
        random("b/same", 8 * MIB);
        Child receiver =
                receive("--senders 2 --attrs pull.rate=8MB,memory.receive=2MiB,transport=socket,peer-timeout=60s");
        Child first = send("a/same --attrs memory.send=1MiB,peer-timeout=60s");
        awaitPartials(1, 0);
        first.signal("STOP");
        Child second = send("b/same");
        awaitPartials(2, 0);
        second.awaitSuccess();
        assertThat(first.signal("CONT").awaitExit()).isEqualTo(1);
        assertThat(first.err()).contains("out/same': a different file from another source");
        assertThat(receiver.awaitExit()).isEqualTo(1);
        assertThat(run("cmp b/same out/same && ls -A out")).isEqualTo("same\n");
    }

    @Test
    void aFileThatChangesFailsAndTheOthersArrive() {
        random("moving", 48 * MIB);
        run("echo still >still; echo secret >secret; chmod 0 secret");
        Child receiver = receive("--senders 1 " + SLOW);
        Child sender = send("moving secret still --attrs memory.send=1MiB");
        awaitPartials(1, 0);
        run("printf X | dd of=moving conv=notrunc");
        assertThat(sender.awaitExit()).isEqualTo(1);
        assertThat(sender.err())
                .contains("'moving': it changed while it was read", "'secret': permission denied", "incomplete");
        assertThat(receiver.awaitExit()).isEqualTo(1);
        assertThat(run("ls -A out")).isEqualTo("still\n");
    }

    @Test
    void aFullDiskFailsOneSenderAndLeavesRoomForTheNext() {
        random("big", 200 * MIB);
        random("small", 5 * MIB);
        String mount = "mkdir -p out && exec unshare -rm sh -c 'mount -t tmpfs -o size=6m none out && %s'";
        String receive = "exec tidegate stage receive out --contact-file contact";
        boolean mounts = shell(mount.formatted("true")).awaitExit() == 0;
        Child receiver = shell(mounts ? mount.formatted(receive) : "ulimit -f 262144; " + receive);
        assertFails(send("big"), 1, "cannot write", "out/big", mounts ? "No space left on device" : "File too large");
        receiver.awaitErr("cannot write");
        send("small").awaitSuccess();
        assertThat(run("cd /proc/" + receiver.pid() + "/cwd && ls -A out")).isEqualTo("small\n");
    }
}
