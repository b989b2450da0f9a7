package io.tidegate.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RankOutputTest {
    private final LastWords lastWords = new LastWords(RankSplitter.LAUNCHER);

    private String labelled(Launcher launcher, String output, int bytesAtOnce) throws IOException {
        var target = new ByteArrayOutputStream();
        var lines = new LabelledLines(target, Integer::toString, lastWords::note);
        new RankSplitter(launcher, 7, lines).split(new ByteArrayInputStream(output.getBytes(UTF_8)) {
            @Override
            public synchronized int read(byte[] buffer, int offset, int length) {
                return super.read(buffer, offset, Math.min(length, bytesAtOnce));
            }
        });
        lines.finish();
        return target.toString(UTF_8);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 5, 100_000})
    void linesComeOutWholeHoweverTheyWereCut(int bytesAtOnce) throws IOException {
        String piece = "x".repeat(1024);

        assertThat(labelled(Launcher.LOCAL, "0: é\r\n\nlast", bytesAtOnce)).isEqualTo("[7] 0: é\r\n[7] \n[7] last\n");
        assertThat(labelled(Launcher.SRUN, " 0: " + piece + "\n10: 3: é\nsrun: note\n 0: !\n", bytesAtOnce))
                .isEqualTo("[10] 3: é\n[-1] srun: note\n[0] " + piece + "!\n");
        assertThat(labelled(Launcher.MPIRUN, "[1,0]<stdout>:a[1,1]<stdout>: é\nnote\n[1,0]<stdout>:b\n", bytesAtOnce))
                .isEqualTo("[1]  é\n[-1] note\n[0] ab\n");
    }

    @Test
    void aLongLineUnderMpirunKeepsNoTag() throws IOException {
        assertThat(labelled(Launcher.MPIRUN, ("[1,2]<stdout>:" + "[x".repeat(2000)).repeat(100) + "\n", 4001))
                .isEqualTo("[2] " + "[x".repeat(200_000) + "\n");
    }

    @Test
    void whereMpirunNamesNoRankTheRarestLastLineComesFirst() throws IOException {
        labelled(
                Launcher.MPIRUN,
                "[1,0]<stderr>:fine\n[1,1]<stderr>:full\nPrimary job terminated\n[1,2]<stderr>:fine\n",
                100);

        assertThat(lastWords.failure(rank -> "job", 3)).hasToString("job failed with exit status 3: full; or: fine");
    }

    @Test
    void theCauseIsTheExceptionOfTheRankThatSrunNamesFirst() throws IOException {
        labelled(Launcher.SRUN, """
                srun: error: n4: task 1: Exited with exit code 3
                1: Exception in thread "main" Wrapper
                1: Caused by: java.io.IOException: café is full
                1: \tat Main.main(Main.java:3)
                0: lost 1
                srun: error: n3: task 0: Terminated
                """, 100);

        assertThat(lastWords.failure(rank -> "job." + rank, 143))
                .hasToString("job.1 failed with exit status 3: Caused by: java.io.IOException: café is full");
    }
}
