package io.tidegate.tests.stage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tidegate.tests.support.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.UserDefinedFileAttributeView;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Receivers whose file system, or whose folders' owner, does not allow everything. */
@Tag("long")
class FileSystemLimitsTest extends StageFixture {
    @Test
    void inAColleaguesFoldersTheDataArrivesAndTheRestIsReportedOnce() {
        assumeTrue(run("id -u").equals("0\n"), "only root can give folders away");
        run("""
                set -e; for d in a b closed; do mkdir -p src/$d out/src/$d; echo $d >src/$d/f; done
                chown -R 4102 out/src; chmod 777 out/src out/src/a; chmod 733 out/src/b
                """);
        receive("");
        Child sender = send("src --exclude closed").awaitSuccess();
        assertThat(sender.err())
                .containsOnlyOnce("cannot keep the time of")
                .containsOnlyOnce("cannot keep the permission bits of");
        run("echo later >src/a/g; echo later >src/b/g");
        assertIncomplete(send("src"), "closed/f': permission denied");
        assertThat(run("cat out/src/a/* out/src/b/*")).isEqualTo("a\nlater\nb\nlater\n");
    }

    @Test
    void aSetGroupIdFolderHandsOnItsGroup() {
        assumeTrue(run("id -u").equals("0\n"), "only root can choose any group");
        run("mkdir -p src/sub out; echo 1 >src/sub/data; chmod 750 src/sub; chgrp 4200 out; chmod 2775 out");
        receive("");
        send("src --into x").awaitSuccess();
        assertThat(run("find out ! -gid 4200; stat -c %a out/x/src/sub")).isEqualTo("2750\n");
    }

    @Test
    void extendedAttributesArriveAndWhatCannotIsNamed() throws IOException {
        run("mkdir src; cd src; echo 1 | tee late one setuid; ln one two; chmod 4755 setuid; touch -d 2300-01-01 late");
        Path late = folder.resolve("src/late");
        Files.setAttribute(late, "user:units", new byte[] {'K'});
        receive("");
        String said = send("src").awaitSuccess().err();
        assertThat(said).containsOnlyOnce("cannot keep the hard links of").contains("set-id bits of 'src/setuid'");
        Path copy = folder.resolve("out/src/late");
        assertThat((byte[]) Files.getAttribute(copy, "user:units")).containsExactly('K');
        assertThat(said.contains("late': 2300-01-01"))
                .isNotEqualTo(Files.getLastModifiedTime(copy).equals(Files.getLastModifiedTime(late)));
    }

    @Test
    void anAttributeRemovedAtTheSourceLeavesTheCopyButTheReceiversOwnStays() throws IOException {
        run("mkdir -p src/sub; echo 1 >src/data");
        List<String> names = List.of("src/data", "src/sub");
        for (String name : names) {
            Files.setAttribute(folder.resolve(name), "user:units", new byte[] {'K'});
            Files.setAttribute(folder.resolve(name), "user:draft", new byte[] {'y'});
        }
        receive("");
        send("src").awaitSuccess();
        for (String name : names) {
            Files.setAttribute(folder.resolve("out/" + name), "user:checked", new byte[] {'y'});
        }
        for (String removed : List.of("draft", "units")) {
            for (String name : names) {

                assertThat(attributes("out/" + name).list()).contains(removed);
                attributes(name).delete(removed);
            }
            send("src").awaitSuccess();
            for (String name : names) {
                assertThat(attributes("out/" + name).list()).contains("checked").doesNotContain(removed);
            }
        }
        assertThat(attributes("out/src/sub").list()).containsExactly("checked");
    }

    private UserDefinedFileAttributeView attributes(String name) {
        return Files.getFileAttributeView(folder.resolve(name), UserDefinedFileAttributeView.class);
    }

    @Test
    void namesThatDifferOnlyByCaseBothArriveWhereCaseCounts() {
        run("mkdir -p src/D src/d; echo 1 >src/T; echo 2 >src/t");
        receive("");
        send("src").awaitSuccess();
        assertThat(describe("out/src")).isEqualTo(describe("src"));
    }

    @Test
    void namesThatTheReceiverCannotTellApartAreNamedEvenWithOverwrite() throws IOException {
        run("mkdir -p out src/D src/d; echo 1 >src/T; echo 2 >src/t; echo 3 >src/other");
        write("ignoring-case", """
                if mount -t tmpfs -o casefold none out; then chattr +F out || exit; else
                    truncate -s 32M disk && mkntfs -FQq disk || exit
                    lowntfs-3g -o ignore_case,no_detach disk out &
                    timeout 60 sh -c 'until mountpoint -q out; do kill -0 '$!' || exit; sleep 0.1; done' || exit
                fi
                "$@"; status=$?; ls -A out/src >arrived; umount out; wait; exit $status
                """);
        assumeTrue(shell("unshare -m sh ignoring-case true").awaitExit() == 0, "needs root, and casefold or ntfs-3g");
        Child receiver =
                shell("unshare -m sh ignoring-case tidegate stage receive out --contact-file contact --senders 1");
        receiver.awaitErr("waiting for");
        Child sender = send("src --overwrite --json");
        assertIncomplete(sender, "takes its name for the same as");
        assertThat(field(sender, "failed")).isEqualTo(2);
        assertThat(receiver.awaitExit()).isEqualTo(1);
        assertThat(run("tr DT dt <arrived | sort")).isEqualTo("d\nother\nt\n");
    }

    @Test
    void whereBitsAttributesAndLinksAreRefusedFilesArriveAndSendersAreStillKeptApart() throws IOException {
        write("refuse.c", """
                #include <errno.h>
                #define REFUSE(call) int call() { errno = EPERM; return -1; }
                REFUSE(chmod) REFUSE(fchmod) REFUSE(fchmodat) REFUSE(fsetxattr) REFUSE(symlink)
                """);
        assumeTrue(shell("cc -shared -fPIC -o refuse.so refuse.c").awaitExit() == 0, "needs a C compiler");
        run("mkdir -p a/run b/run; echo a | tee a/run/data a/run/more; echo b >b/run/data; ln -s data b/run/link");
        shell(
                        "LD_PRELOAD=$PWD/refuse.so exec tidegate stage receive out --contact-file contact --attrs transport=socket")
                .awaitErr("waiting for");
        assertThat(send("a/run").awaitSuccess().err()).containsOnlyOnce("cannot keep the permission bits of");
        assertIncomplete(
                send("b/run"), "data': a different file from another source", "link': Operation not permitted");
        run("echo again >a/run/more");
        send("a/run").awaitSuccess();
        assertThat(run("cat out/run/*")).isEqualTo("a\nagain\n");
    }
}
