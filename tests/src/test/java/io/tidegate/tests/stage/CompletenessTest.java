package io.tidegate.tests.stage;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.tests.support.Child;
import io.tidegate.tests.support.Rig;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A sender exits 0 only if its source could be removed. */
class CompletenessTest extends StageFixture {
    @Test
    void aCopyThatChangesBeforeTheTransferEndsIsNamed() {
        random("big", 48 * MIB);
        run("mkdir src; echo 1 | tee src/edited src/gone src/taken src/still");
        receive("--attrs pull.rate=4MB,memory.receive=2MiB");
        Child sender = send("src big --attrs memory.send=1MiB");
        awaitPartials(1, MIB);
        Rig.patiently().until(() -> run("ls out/src").equals("edited\ngone\nstill\ntaken\n"));
        run("cd out/src; echo 2 >edited; rm gone; echo 2 >new; mv new taken; : >../../big");

        assertIncomplete(sender, "edited': it was changed at", "gone': it was removed at", "taken': it was changed at");
        assertThat(sender.err()).doesNotContain("still'");
    }

    @Test
    void whatChangesAfterItWasReadIsNamed() {
        random("big", 48 * MIB);
        run(
                "mkdir -p src/sub; cd src; echo 1 | tee log gone sub/gone edited still scratch.tmp; ln -s one link; touch -d 2020-01-01 edited");
        Child receiver = receive("--senders 1 --attrs pull.rate=4MB,memory.receive=2MiB");
        Child sender = send("src big --exclude '*.tmp' --attrs memory.send=1MiB");
        awaitPartials(1, MIB);
        run("cd src; echo 2 >>log; echo 2 >new; rm sub/gone; ln -sfn two link; mkfifo pipe; : >other.tmp;"
                + "echo 2 >edited; touch -d 2020-01-01 edited");
        // The large file has held the transfer open, and now gives way.
        run(": >big");
        assertIncomplete(
                sender,
                "'src/log' was made or changed",
                "'src/new'",
                "'src/sub' lost",
                "'src/link'",
                "'src/pipe'",
                "'src/edited'");
        assertThat(sender.err()).doesNotContain("still", ".tmp");
        assertThat(receiver.awaitExit()).isEqualTo(1);
    }

    @Test
    void whatIsSkippedFailsUnlessItIsExcluded() {
        run("""
                set -e; mkdir -p src/cache src/a/src src/a/b src/xa; cd src; mkfifo pipe
                touch cache/f a/cache top a/top a/src/top x.tmp a/.tmp x.tmpl a/b/c1 a/b/c12 a/c1 a/f xa/f
                """);
        receive("");
        assertIncomplete(send("src --into all"), "'src/pipe': it is a pipe", "--exclude");
        Child sender = send("src --json --exclude pipe --exclude cache/ --exclude /src/top --exclude '*.tmp'"
                + " --exclude 'a/*/c?' --exclude a/f");
        assertThat(field(sender.awaitSuccess(), "excluded")).isEqualTo(7);
        assertThat(run("cd out/src; find * -type f | sort").lines())
                .containsExactly("a/b/c12", "a/c1", "a/cache", "a/src/top", "a/top", "x.tmpl", "xa/f");
    }

    @Test
    @Tag("long")
    void patternsThatCanMatchNothingAreRefused() {
        for (String pattern : new String[] {"a//b", "[ab", "[z-a]", "[[:hex:]]", "+ ", ""}) {
            assertFails(send(". --exclude '" + pattern + "'"), 2, "--exclude", "can match nothing");
        }
    }

    @Test
    @Tag("long")
    void theReceiversFolderIsNeverPartOfTheSource() {
        run("mkdir -p job/in/there; echo 1 >job/data; echo 2 >job/in/there/data");
        tidegate("stage receive job/in --contact-file contact").awaitErr("waiting for");
        assertIncomplete(send("job"), "'job/in': it is the receiver's folder");
        assertIncomplete(send("job/in/there"), "would be its own copy");
        send("job --exclude /job/in").awaitSuccess();
        assertThat(run("find job/in -type f | sort")).isEqualTo("job/in/job/data\njob/in/there/data\n");
    }

    @Test
    @Tag("long")
    void aFileWhoseSizeIsNotItsLengthFailsWithThatReason() {
        run("mkdir out; : >out/version");
        receive("");
        assertIncomplete(
                send("/proc/version /proc/uptime"),
                "version': its file system gives its size as 0 bytes",
                "uptime': its file system");
    }
}
