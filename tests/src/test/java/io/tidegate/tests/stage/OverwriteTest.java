package io.tidegate.tests.stage;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.tests.support.Child;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What may take the place of a file that is already at the receiver. */
class OverwriteTest extends StageFixture {
    @Test
    void onlyARerunFromTheSameSourceReplacesAFileEvenAfterTheReceiverRestarts() {
        run("""
                set -e; mkdir -p a/run b/run out/run; cd a/run; echo a >data; echo a >edited; echo a >newer; echo a >older
                echo both >shared; touch -d 2020-01-01 *; cd ../..; cp a/run/shared b/run; echo b >b/run/data
                echo theirs >out/run/newer; echo theirs >out/run/older; touch -d 2010-01-01 out/run/older
                """);
        Child receiver = receive("--senders 1");
        assertIncomplete(
                send("a/run"),
                "newer': a different file that is newer",
                "--overwrite",
                "older': a different file with no record");
        assertThat(receiver.awaitExit()).isEqualTo(1);

        receive("");
        assertIncomplete(send("b/run"), "data': a different file from another source");
        assertThat(run("cd out/run; cat data newer older")).isEqualTo("a\ntheirs\ntheirs\n");

        run("echo mine >out/run/edited; cd a/run; echo a2 | tee data edited shared; touch -d 2001-01-01 data");
        assertIncomplete(
                send("a/run"),
                "edited': the copy was changed at the receiver",
                "shared': a different file",
                "data', an earlier copy");
        assertThat(run("cd out/run; cat data edited shared; ls -A"))
                .isEqualTo("a2\nmine\nboth\ndata\nedited\nnewer\nolder\nshared\n");
    }

    @Test
    @Tag("long")
    void overwriteReplacesAndIntoKeepsSendersApart() {
        run("mkdir -p a/run b/run; echo a >a/run/data; echo b >b/run/data; ln -s a a/run/link; ln -s b b/run/link");
        receive("");
        send("a/run").awaitSuccess();
        assertIncomplete(send("b/run"), "link': a different symbolic link from another source");
        send("b/run --into nodes/b/").awaitSuccess();
        assertThat(run("cat out/run/data out/nodes/b/run/data")).isEqualTo("a\nb\n");
        send("b/run --overwrite").awaitSuccess();
        run("ln -sfn c b/run/link; rm b/run/data; mkdir b/run/data; echo c >b/run/data/inner");
        send("b/run").awaitSuccess();
        assertThat(run("readlink out/run/link; cat out/run/data/inner")).isEqualTo("c\nc\n");

        run("rm -r b/run/data; echo file >b/run/data");
        assertIncomplete(send("b/run --overwrite"), "data': a folder has that name");
        assertFails(send("a/run --into x/../.."), 2, "--into");
        assertFails(send("a/run --into /x"), 2, "--into");
    }

    @Test
    @Tag("long")
    void noSenderMayTakeTheNameOfAPartialFile() {
        run(
                "mkdir out; echo x >data; ln -s ../data .tidegate-1-$(printf %x $(stat -c %i out))-0123456789abcdef-00000000000000aa.part");
        receive("");
        assertIncomplete(send("data .tidegate-1-* --overwrite"), "reserved for the partial files");
        assertThat(run("ls -A out")).isEqualTo("data\n");
    }
}
