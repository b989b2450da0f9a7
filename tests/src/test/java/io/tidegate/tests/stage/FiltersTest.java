package io.tidegate.tests.stage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class FiltersTest extends StageFixture {
    /** Each is a run of options, as a shell reads them. */
    private static final List<String> TABLE = List.of(
            "--exclude '*.tmp' --exclude 'c?che/' --exclude /src/top",
            "--include '*/' --include '*.h5' --exclude '*'",
            "--exclude '*.h5' --include 'b.h5' --include 'x.tmp' --exclude '*.tmp'",
            "--exclude 'a/**/c.h5' --exclude '**/top' --exclude 'a/*.tmp'",
            "--exclude '/**/b' --exclude '**.txt'",
            "--include /src --include 'a/***' --exclude '*'",
            "--exclude 'cache/**' --exclude 'top/***' --exclude '/src/*/b/'",
            "--exclude 'step[0-4]' --exclude 'step[!0-8]' --exclude '[[:upper:]]*' --exclude '[]x].tmp'",
            "--exclude 'st\\*r*' --exclude 'back\\slash' --exclude '\\[1]*' --exclude 'a[/]b'",
            "--exclude '*.h5' --exclude '!' --exclude '+ x.tmp' --include '- *.tmp'",
            "--exclude 'a**h5' --exclude 'rc/top' --exclude 'src/step[a5-]'",
            "--include 'cache/k' --exclude cache --exclude '**/src/a/b'");

    @Test
    void patternsLeaveTheSameFilesAsRsyncs() {
        assumeTrue(shell("command -v rsync").awaitExit() == 0, "it needs rsync");
        run(
                "mkdir -p src/a/b/d src/cache src/b/cache theirs && cd src && touch top x.tmp y.tmp b.h5 n.txt Z step1 step5 step9 step-"
                        + " 'st*r' stair 'back\\slash' '[1]' a/top a/c.h5 a/z.tmp a/cache a/b/c.h5 a/b/d/c.h5 a/b/w.tmp cache/k b/cache/k b/n.txt");
        receive("");

        for (int row = 0; row < TABLE.size(); row++) {
            send("src --into " + row + " " + TABLE.get(row)).awaitSuccess();
            run("rsync -a " + TABLE.get(row) + " src theirs/" + row + "/");

            assertThat(run("cd out/" + row + " && find . | sort"))
                    .as(TABLE.get(row))
                    .isEqualTo(run("cd theirs/" + row + " && find . | sort"));
        }
    }
}
