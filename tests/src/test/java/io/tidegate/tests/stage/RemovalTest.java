package io.tidegate.tests.stage;

import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tidegate.tests.support.Child;
import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class RemovalTest extends StageFixture {
    @Test
    void onlyWhatTheReceiverHasAndNobodyWritesIsRemoved() {
        run(
                "mkdir -p src/sub out/src && cd src && echo a >sub/a && ln sub/a twin && ln -s x link && echo 1 >taken && echo 2 >../out/src/taken && touch x.tmp");
        shell("exec 3>src/open; echo opened; exec sleep 100").awaitOut("opened");
        receive("");

        Child sender = send("src --remove-source --exclude '*.tmp' --json");

        assertIncomplete(sender, "did not store", "did not remove 'src/open': a process has it open");
        assertThat(field(sender, "removed")).isEqualTo(3);
        assertThat(run("cd src && find . | sort").lines())
                .containsExactly(".", "./open", "./sub", "./taken", "./x.tmp");
        assertThat(run("cat out/src/twin out/src/sub/a")).isEqualTo("a\na\n");
    }

    @Test
    void aFileThatAKilledRemovalHadSetAsideIsNamedAndStays() {
        run("mkdir src && echo a >src/a && echo b >src/.tidegate-removed-1");
        receive("");

        assertIncomplete(send("src --remove-source"), "'src/.tidegate-removed-1'", "set it aside");
        assertThat(run("ls -A src out/src").lines())
                .containsExactly("out/src:", "a", "", "src:", ".tidegate-removed-1");
    }

    @Test
    void aSourceOnAFileSystemThatIsNotKnownToBeLocalIsRefused() {
        assertFails(
                send("/proc/self/fdinfo --remove-source --dry-run"), 2, "type proc, where another host may be writing");
        assertFails(send("/proc/self/fdinfo --assume-closed"), 2, "goes with --remove-source");
    }

    @Test
    void anotherUsersFileStaysUnlessItIsSaidToBeClosed() {
        assumeTrue(run("id -u").equals("0\n"), "only root can give a file away");
        run("mkdir src && echo a >src/mine && echo b >src/theirs && chown 4321 src/theirs");
        receive("");

        assertIncomplete(
                shell("exec setpriv --bounding-set -lease tidegate stage send --to contact src --remove-source"),
                "'src/theirs': it belongs to another user");
        assertThat(run("ls src")).isEqualTo("theirs\n");
        send("src --remove-source --assume-closed").awaitSuccess();
        assertThat(run("ls src; cat out/src/theirs")).isEqualTo("b\n");
    }

    @Test
    void aFileThatAnotherContainerWritesStays() {
        String contained = "unshare --user --map-root-user --pid --fork --mount-proc --kill-child ";
        assumeTrue(shell(contained + "true").awaitExit() == 0, "this takes user namespaces");
        run("mkdir src && echo a >src/closed");
        shell("exec 3>src/open; echo opened; exec sleep 100").awaitOut("opened");
        receive("");

        assertIncomplete(
                shell("exec " + contained + "tidegate stage send --to contact src --remove-source"),
                "did not remove 'src/open': a process has it open");
        assertThat(run("ls src")).isEqualTo("open\n");
    }

    @Test
    @Tag("long")
    void aFileThatChangesAfterItWasSentStays() {
        run("mkdir src && echo first >src/log && echo done >src/other");
        random("big", 6 * MIB);
        receive("--attrs pull.rate=1MB");
        Child sender = send("src big --remove-source --attrs memory.send=1MiB");
        patiently().until(() -> Files.exists(folder.resolve("out/src/log")));
        sender.signal("STOP");
        run("echo second >src/log");
        sender.signal("CONT");

        assertIncomplete(sender, "'src/log' was made or changed");
        assertThat(run("ls src")).isEqualTo("log\n");
        send("src --remove-source").awaitSuccess();
        assertThat(run("ls src; cat out/src/log")).isEqualTo("second\n");
    }

    @Test
    void aFileThatIsOnlyMappedStays() throws IOException {
        run("echo data >mapped");
        MappedByteBuffer map;
        try (FileChannel file =
                FileChannel.open(folder.resolve("mapped"), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            map = file.map(FileChannel.MapMode.READ_WRITE, 0, 5);
        }
        receive("");

        assertIncomplete(
                shell("exec tidegate stage send --to contact mapped --remove-source"), "a process has it open");
        assertThat(map.get(0)).isEqualTo((byte) 'd');
    }

    @Test
    void aNewFileOfARemovedOnesNameDoesNotReplaceItsOnlyCopy() {
        run("echo first >log");
        receive("");
        send("log --remove-source").awaitSuccess();
        run("test ! -e log && echo second >log");

        assertIncomplete(send("log --remove-source"), "may be the only copy");
        assertThat(run("cat out/log log")).isEqualTo("first\nsecond\n");
        run("printf 'first\\nmore' >log");
        send("log --remove-source").awaitSuccess();
        assertThat(run("cat out/log")).isEqualTo("first\nmore");
    }

    @Test
    @Tag("long")
    void aWatchSendsWhatSettlesAndOutlivesARestartOfTheReceiver() {
        run("mkdir src && echo 1 >src/first");
        Child receiver = receive("--senders 1");
        Child sender = send("src --watch --settle 200ms");
        awaitCopy("first", "1\n");
        run("echo 2 >>src/first && mkdir -p src/a/b && echo 3 >src/a/b/later");
        awaitCopy("first", "1\n2\n");
        awaitCopy("a/b/later", "3\n");
        send("src").awaitSuccess();
        receiver.awaitSuccess();

        receive("");
        run("echo 4 >src/last");

        awaitCopy("last", "4\n");
        assertThat(sender.signal("TERM").awaitExit()).isEqualTo(143);
    }

    @Test
    void aWatchThatRemovesWaitsUntilAFileIsClosed() {
        run("mkdir src");
        Child job = shell("exec 3>src/log; echo early >&3; echo 1 >src/closed; echo opened; read -r _; echo late >&3");
        job.awaitOut("opened");
        receive("");
        send("src --watch --settle 200ms --remove-source");
        patiently().until(() -> run("ls src").equals("log\n"));

        job.writeLine("").awaitSuccess();

        patiently().until(() -> run("ls src").isEmpty());
        assertThat(run("cat out/src/log out/src/closed")).isEqualTo("early\nlate\n1\n");
    }

    private void awaitCopy(String name, String text) {
        patiently()
                .ignoreExceptionsInstanceOf(NoSuchFileException.class)
                .until(() -> Files.readString(folder.resolve("out/src/" + name)).equals(text));
    }
}
