package io.tidegate.tests.stage;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.tests.support.Child;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

class TreeTest extends StageFixture {
    @Test
    void aTreeArrivesExactlyAndARerunSendsOnlyWhatDiffers() {
        run("""
                set -e; mkdir -p src/empty src/many src/locked/deep "src/$(printf 'd\\351')"; cd src
                for name in 'a b' '-rf' '%41' 'back\\slash' "$(printf 'caf\\303\\251')" "$(printf 'bad\\377')" \\
                    "$(printf 'bad\\376')" "$(printf 'new\\nline')" "$(printf 'd\\351/\\200')" "$(printf '%0255d' 7)" \\
                    .tidegate-1-1-0123456789abcdef-0123456789abcdef.part locked/deep/file
                do printf 'is %s' "$name" >"./$name"; done
                : >nothing; head -c 9000001 /dev/urandom >large; seq 700 | split -l 1 - many/
                ln -s many/ relative; ln -s /no/such absolute; ln -s "../src/./$(printf 'd\\351')" odd
                ln -s "/$(printf '\\377')/" odder; ln -s .. top; touch -h -d 2002-03-04 relative absolute odd odder top
                chmod 751 nothing; chmod 400 large; chmod 1777 empty
                touch -d '2001-02-03 04:05:06.123456789' large empty locked/deep; touch -d 1960-01-01 nothing
                chmod 555 locked/deep locked
                """);
        Child receiver = receive("--senders 2 --json");
        send("src").awaitSuccess();
        assertThat(describe("out/src")).isEqualTo(describe("src")).contains("badM-^?");

        // Only the contents give this one away.
        run("f=out/src/locked/deep/file; printf X | dd of=$f conv=notrunc; touch -r src/locked/deep/file $f");
        run("chmod 600 src/nothing; ln out/src/nothing elsewhere");
        Child rerun = send("src --json").awaitSuccess();
        assertThat(field(rerun, "files")).isEqualTo(714);
        assertThat(field(rerun, "identicalFiles")).isEqualTo(712);
        assertThat(run("stat -c %a elsewhere"))
                .as("a hard link outside the folder")
                .isEqualTo("751\n");
        assertThat(field(rerun, "transferredBytes")).isEqualTo("is locked/deep/file".length());
        assertThat(describe("out/src")).isEqualTo(describe("src"));
        assertThat(receiver.awaitSuccess().out().lines()).hasSize(2).allMatch(line -> line.startsWith("{\"ok\":true"));
        run("chmod -R u+w .");
    }

    @Test
    void argumentsNeedNotBeUtf8AndTheEnvironmentMayHoldASchedule() {
        run("echo one >$(printf 'n\\377'); echo two >$(printf 'n\\376')");
        receive("--attrs transport=socket");
        shell("TIDEGATE_ATTRS=pull.rate=1MB tidegate stage send n* --to contact")
                .awaitSuccess();
        assertThat(run("cat out/$(printf 'n\\377') out/$(printf 'n\\376')")).isEqualTo("one\ntwo\n");
    }

    @Test
    void linksAreFollowedAtNeitherEnd() {
        run("mkdir -p src trap outside out/src; echo mine >src/file; echo x >trap/x; echo safe >outside/file;"
                + "ln -s ../outside src/link; ln -s ../../outside/file out/src/file; ln -s ../outside out/trap");
        String outside = describe("outside");
        receive("");
        Child refused = send("trap src");
        assertThat(refused.awaitExit()).isEqualTo(1);
        assertThat(refused.err()).contains("out/trap': a symbolic link", "out/src/file': a different symbolic link");
        assertFails(send("trap --into trap --overwrite"), 1, "out/trap", "not followed");

        // The link that has just arrived becomes a folder, whose contents must not go through it.
        assertThat(run("readlink out/src/link; rm src/link; mkdir src/link; echo new >src/link/file"))
                .isEqualTo("../outside\n");
        send("trap src --overwrite").awaitSuccess();
        assertThat(describe("out/src") + describe("out/trap")).isEqualTo(describe("src") + describe("trap"));
        assertThat(describe("outside")).isEqualTo(outside);
    }

    @Test
    void aScheduleOnACommandThatOnlySendsSaysWhereItBelongs() {
        Child send = send(". --attrs pull.rate=1MB");
        Child pub = tidegate("pub s --to contact --attrs pull.period=1s");
        assertFails(send, 2, "pull.rate", "tidegate stage receive");
        assertFails(pub, 2, "pull.period", "tidegate sub");
    }

    @Test
    void withNoTerminalTheSenderSaysWhenTheWindowOpens() throws IOException {
        write("tiny", "x");
        receive("--attrs pull.period=4h,pull.windows=3h..4h,pull.base="
                + Instant.now().truncatedTo(ChronoUnit.SECONDS));
        assertThat(send("tiny").awaitErr("next window")).containsPattern("opens in (3h00m|2h5\\dm), at \\d{4}-");
    }

    @Test
    void aTerminalShowsProgressAndEvenATinyFileWaitsForTheWindow() throws IOException {
        write("tiny", "x");
        receive("--attrs pull.period=2h,pull.windows=1h..2h,pull.base="
                + Instant.now().truncatedTo(ChronoUnit.SECONDS));
        Child terminal = shell("TERM=xterm script -qfc 'tidegate stage send tiny --to contact' /dev/null");
        Awaitility.await()
                .atMost(Child.PATIENCE)
                .untilAsserted(() ->
                        assertThat(terminal.out()).contains("[----------] 0% of 1 B  0 B/s  ETA --  next window in 5"));
        assertThat(folder.resolve("out")).isEmptyDirectory();
    }
}
