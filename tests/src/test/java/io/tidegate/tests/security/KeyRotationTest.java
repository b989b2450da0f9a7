package io.tidegate.tests.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ConnectionManager;
import io.tidegate.DeadlineException;
import io.tidegate.attr.AttrList;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyRotationTest {
    @TempDir
    Path folder;

    private ConnectionManager manager(String keys) throws IOException {
        AttrList settings = AttrList.empty();
        List<String> names = List.of("key-file", "second-key-file");
        String[] texts = keys.split(" ");
        for (int i = 0; i < texts.length; i++) {
            settings =
                    settings.with(names.get(i), Files.writeString(folder.resolve(texts[i]), "the secret " + texts[i]));
        }
        return ConnectionManager.open(settings);
    }

    @ParameterizedTest
    @CsvSource({"old, new old", "new old, old", "new old, new", "new, new old", "old new, new old", "a old, b old"})
    void oneKeyInCommonIsEnough(String dialling, String listening) throws IOException {
        try (ConnectionManager dialler = manager(dialling);
                ConnectionManager listener = manager(listening)) {
            assertThat(dialler.connect(listener.listen()).isOpen()).isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource({"old, new newer", "new newer, old", "a b, c d"})
    void noKeyInCommonIsRefusedWithoutWaiting(String dialling, String listening) throws IOException {
        try (ConnectionManager dialler = manager(dialling);
                ConnectionManager listener = manager(listening)) {
            assertThatThrownBy(() -> dialler.connect(listener.listen()))
                    .isNotInstanceOf(DeadlineException.class)
                    .hasMessageContaining("has a different key");
        }
    }
}
