package io.tidegate.fabric.shm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tidegate.fabric.shm.SharedName.Kind;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SharedFolderTest {
    private static final int MIB = 1 << 20;

    private final List<Process> children = new ArrayList<>();

    @TempDir
    Path path;

    /** Holds a slab until its input ends. */
    static final class Holder {
        public static void main(String[] args) throws IOException {
            new SharedFolder(Path.of(args[0])).create(Kind.SLAB, 4096);
            System.out.println("holding");
            System.in.read();
        }
    }

    @AfterEach
    void endChildren() throws InterruptedException {
        for (Process child : children) {
            assertThat(child.destroyForcibly().waitFor(30, TimeUnit.SECONDS)).isTrue();
        }
    }

    @Test
    void aFileIsPrivateAndSharesItsBytesAndLeavesNothing() throws IOException {
        SharedFolder folder = new SharedFolder(path);
        SharedFile file = folder.create(Kind.SLAB, 300_001);
        file.memory().put(300_000, (byte) 7);
        assertThat(Files.getPosixFilePermissions(path.resolve(file.name().toString())))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThat(folder.open(file.name()).memory()).isEqualTo(file.memory());
        folder.remove(file);
        assertThat(path).isEmptyDirectory();
    }

    @Test
    void slabsLeaveRoomForRingsAndAFullFolderSaysWhatIsNeeded() throws IOException {
        SharedFolder folder = new SharedFolder(path, () -> 8 * MIB, () -> 8 * MIB - used());
        SharedFile slab = folder.create(Kind.SLAB, 6 * MIB);
        assertThatThrownBy(() -> folder.create(Kind.SLAB, MIB)).hasMessageContaining("kept for new connections");
        SharedFile ring = folder.create(Kind.RING, 2 * MIB);
        assertThatThrownBy(() -> folder.create(Kind.RING, MIB))
                .hasMessageContainingAll(path.toString(), MIB + " are needed");
        folder.remove(slab);
        folder.remove(ring);
        assertThat(path).isEmptyDirectory();
    }

    @Test
    void anInterruptedThreadGetsItsFileAndStaysInterrupted() throws IOException {
        SharedFolder folder = new SharedFolder(path);
        Thread.currentThread().interrupt();
        try {
            SharedFile file = folder.create(Kind.RING, MIB);
            assertThat(folder.open(file.name()).memory().capacity()).isEqualTo(MIB);
            folder.remove(file);
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @Test
    void theSweepTakesAKilledProcessesFilesAndSparesAllOthers() throws Exception {
        SharedFolder folder = new SharedFolder(path);
        SharedFile own = folder.create(Kind.SLAB, 4096);
        folder.open(own.name());
        Files.createFile(path.resolve("tidegate-notes"));
        List<String> before = names();
        Process living = startHolder();
        List<String> spared = names();
        assertThat(spared).containsAll(before).hasSize(before.size() + 2);

        assertThat(startHolder().destroyForcibly().waitFor(30, TimeUnit.SECONDS))
                .isTrue();
        Files.createFile(path.resolve("tidegate-0123456789abcdef-ring-1"));
        assertThat(names()).hasSize(spared.size() + 3);
        folder.remove(folder.create(Kind.RING, 4096));
        assertThat(names()).isEqualTo(spared);

        living.getOutputStream().close();
        assertThat(living.waitFor(30, TimeUnit.SECONDS)).isTrue();
        assertThat(names()).as("after a normal exit").isEqualTo(before);
        folder.remove(own);
    }

    @Test
    void aSlabTakesTheRoomOfADeadProcessesFiles() throws IOException {
        SharedFolder folder = new SharedFolder(path, () -> 8 * MIB, () -> 8 * MIB - used());
        Path dead = Files.createFile(path.resolve("tidegate-0123456789abcdef-slab-1"));
        SharedFile first = folder.create(Kind.SLAB, MIB);
        assertThat(dead).doesNotExist();

        Files.write(dead, new byte[5 * MIB]);
        folder.remove(folder.create(Kind.SLAB, MIB));
        assertThat(dead).doesNotExist();
        folder.remove(first);
    }

    private Process startHolder() throws IOException {
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Holder.class.getName(),
                        path.toString())
                .start();
        children.add(child);
        await().atMost(Duration.ofSeconds(60))
                .until(() -> child.getInputStream().available() > 0);
        return child;
    }

    private List<String> names() {
        return Arrays.stream(path.toFile().list()).sorted().toList();
    }

    private long used() {
        return Arrays.stream(path.toFile().listFiles()).mapToLong(File::length).sum();
    }
}
