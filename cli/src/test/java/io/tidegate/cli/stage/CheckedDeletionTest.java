package io.tidegate.cli.stage;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a job may do to a file between the sender's check of it and its deletion. */
class CheckedDeletionTest {
    @TempDir
    Path folder;

    private Path file;
    private Stat sent;

    @BeforeEach
    void send() throws IOException {
        file = Files.writeString(folder.resolve("x"), "old");
        sent = Stat.of(file);
    }

    @Test
    void anUntouchedFileGoes() throws IOException {
        CheckedDeletion.delete(file, sent, () -> true);

        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aFileThatWasRenamedOverItStays() throws IOException {
        Path newer = Files.setLastModifiedTime(Files.writeString(folder.resolve("x.tmp"), "new"), sent.modified());
        Files.move(newer, file, ATOMIC_MOVE);

        assertThatIOException()
                .isThrownBy(() -> CheckedDeletion.delete(file, sent, () -> true))
                .withMessage(CheckedDeletion.CHANGED);
        assertThat(file).hasContent("new");
        assertThat(folder.toFile().list()).containsExactly("x");
    }

    @Test
    void aFileThatGotAWriterStays() {
        assertThatIOException()
                .isThrownBy(() -> CheckedDeletion.delete(file, sent, () -> false))
                .withMessage(CheckedDeletion.WRITTEN);
        assertThat(file).hasContent("old");
        assertThat(folder.toFile().list()).containsExactly("x");
    }

    @Test
    void ifItsNameIsTakenMeanwhileBothStay() {
        assertThatIOException()
                .isThrownBy(() -> CheckedDeletion.delete(file, sent, () -> {
                    assertThatCode(() -> Files.writeString(file, "new")).doesNotThrowAnyException();
                    return false;
                }))
                .withMessageContaining("it is now '" + folder.resolve(CheckedDeletion.ASIDE));
        assertThat(file).hasContent("new");
        assertThat(folder.toFile().listFiles((unused, name) -> !name.equals("x"))[0])
                .hasContent("old");
    }
}
