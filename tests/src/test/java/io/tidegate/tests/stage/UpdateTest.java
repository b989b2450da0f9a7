package io.tidegate.tests.stage;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.tests.support.Child;
import java.util.List;
import org.junit.jupiter.api.Test;

class UpdateTest extends StageFixture {
    private static final int STRIDE = 64 << 10;

    @Test
    void onlyThePiecesThatDifferAreSent() {
        List.of("grown", "edited", "cut").forEach(name -> random("src/" + name, 3 * MIB + 5));
        receive("");
        send("src").awaitSuccess();
        run(
                "cd src && printf more >>grown && truncate -s 2000000 cut && printf edit | dd of=edited bs=1 seek=70000 conv=notrunc status=none");

        Child preview = send("src --dry-run --json").awaitSuccess();
        Child sender = send("src --json").awaitSuccess();

        assertThat(field(sender, "transferredBytes"))
                .isEqualTo(4 + STRIDE)
                .isEqualTo(field(preview, "transferredBytes"));
        assertThat(field(sender, "reusedBytes")).isEqualTo(field(sender, "bytes") - 4 - STRIDE);
        assertThat(describe("out/src")).isEqualTo(describe("src"));
    }

    @Test
    void holesAreNeitherSentNorFilled() {
        String poke = "printf data | dd of=src/sparse bs=1 conv=notrunc status=none seek=";
        run("mkdir src && truncate -s 67108870 src/sparse && truncate -s 100000 src/small && " + poke + 9_000_000);
        receive("");

        assertThat(field(send("src --json").awaitSuccess(), "transferredBytes")).isLessThan(5 * MIB);
        run(poke + 30_000_000);
        send("src").awaitSuccess();

        assertThat(describe("out/src")).isEqualTo(describe("src"));
        assertThat(Long.parseLong(run("du -sk out/src | cut -f1").strip())).isLessThan(64);
    }

    @Test
    void quickTrustsSizeAndTimeAndNothingElseDoes() {
        run("mkdir src && echo one >src/same && echo one >src/newer");
        receive("");
        send("src").awaitSuccess();
        run("echo two >src/same && touch -r out/src/same src/same && echo two >src/newer");

        send("src --quick").awaitSuccess();
        assertThat(run("cat out/src/same out/src/newer")).isEqualTo("one\ntwo\n");
        send("src").awaitSuccess();
        assertThat(run("cat out/src/same")).isEqualTo("two\n");
        assertFails(send("src --quick --remove-source"), 2, "cannot go with --remove-source");
    }

    @Test
    void aDryRunListsWhatWouldGoAndChangesNothing() {
        run("mkdir -p src && echo 1 >src/same && echo 1 >src/changed && ln -s same src/link");
        Child receiver = receive("--senders 2");
        send("src").awaitSuccess();
        run(
                "mkdir src/new && touch src/new/empty && ln -s x src/new/link && echo 2 >src/changed && echo 1 >src/taken && echo 2 >out/src/taken");
        String before = describe("out") + describe("src");

        Child sender = send("src --dry-run --remove-source");

        assertIncomplete(sender, "'src/taken': the receiver has a different file", "would send 2 B");
        assertThat(sender.out().lines()).containsExactlyInAnyOrder("src/changed", "src/new/empty", "src/new/link");
        assertThat(describe("out") + describe("src")).isEqualTo(before);
        assertThat(receiver.isAlive()).isTrue();
    }
}
