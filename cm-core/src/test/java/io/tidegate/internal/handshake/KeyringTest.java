package io.tidegate.internal.handshake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.attr.AttrList;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collections;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeyringTest {
    @TempDir
    Path home;

    @Test
    void racersAllGetTheOnePrivateKey() throws Exception {
        var start = new CyclicBarrier(16);
        Callable<String> racer = () -> {
            start.await(30, TimeUnit.SECONDS);
            return fingerprint(Map.of("HOME", home.toString()), "");
        };
        var threads = Executors.newFixedThreadPool(16);
        Set<String> keys = new HashSet<>();
        try {
            for (var key : threads.invokeAll(Collections.nCopies(16, racer), 60, TimeUnit.SECONDS)) {
                keys.add(key.get());
            }
        } finally {
            threads.shutdownNow();
        }
        assertThat(keys).hasSize(1);
        assertThat(home.resolve(".tidegate").toFile().list()).containsExactly("key");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(home.resolve(".tidegate/key"))))
                .isEqualTo("rw-------");
    }

    @Test
    void aFileBeatsTheVariableAndItsWrappingIsIgnored() throws Exception {
        Path file = Files.writeString(home.resolve("k"), "\ufeff two words\r\n");
        assertThat(fingerprint(Map.of("TIDEGATE_KEY", "other"), "key-file=" + file))
                .isEqualTo(fingerprint(Map.of("TIDEGATE_KEY", "two words"), ""))
                .isNotEqualTo(fingerprint(Map.of("TIDEGATE_KEY", "other"), ""));
    }

    @Test
    void eachFailureNamesTheSource() throws Exception {
        Path blank = Files.writeString(home.resolve("blank"), " \n");
        assertThatThrownBy(() -> fingerprint(Map.of(), "key-file=" + blank)).hasMessageContaining(blank + " is empty");
        assertThatThrownBy(() -> fingerprint(Map.of("TIDEGATE_KEY", ""), ""))
                .hasMessageContaining("TIDEGATE_KEY is empty");
        assertThatThrownBy(() -> fingerprint(Map.of(), "key-file=" + home.resolve("absent")))
                .hasMessageContainingAll("cannot read", "absent");
        assertThatThrownBy(() -> fingerprint(Map.of("HOME", blank.toString()), ""))
                .hasMessageContainingAll("cannot create", blank.toString(), "TIDEGATE_KEY");
    }

    @Test
    void aVariableThatTheLocaleCouldNotDecodeIsNoKey() {
        assertThatThrownBy(() -> fingerprint(Map.of("TIDEGATE_KEY", "\ufffd".repeat(12)), ""))
                .hasMessageContainingAll("TIDEGATE_KEY", "locale", "key-file");
    }

    private static String fingerprint(Map<String, String> environment, String settings) {
        return HexFormat.of()
                .formatHex(new Keyring(environment)
                        .keyFor(AttrList.parse(settings))
                        .sign());
    }
}
