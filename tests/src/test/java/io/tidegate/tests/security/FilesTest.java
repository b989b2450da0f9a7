package io.tidegate.tests.security;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.Block;
import io.tidegate.fabric.testing.NeedsLibfabric;
import io.tidegate.tests.cli.CommandFixture;
import io.tidegate.tests.support.Child;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The key file and the shared-memory files of real processes. */
@Tag("long")
@Timeout(240)
class FilesTest extends CommandFixture {
    private static final String TIDEGATE = "unset TIDEGATE_KEY; umask 0; HOME=$PWD/home exec tidegate ";

    @RegisterExtension
    final Rig rig = new Rig(Route.FABRIC_LOCAL);

    @Test
    void twoProcessesWithANewHomeShareOnePrivateKeyWhateverTheUmask() throws IOException {
        Path home = Files.createDirectory(folder.resolve("home"));
        String event = write("in.jsonl", "{\"n\":1}\n");

        Child sub = shell(TIDEGATE + "sub s --from c");
        Child pub = shell(TIDEGATE + "pub s in.jsonl --listen 127.0.0.1:0 --contact-file c");

        pub.awaitSuccess();
        assertThat(sub.awaitSuccess().out()).isEqualTo(event);
        assertThat(modes(home, ".tidegate")).containsExactly("rwx------");
        assertThat(modes(home.resolve(".tidegate"), "*")).containsExactly("rw-------");
    }

    /** A file in the home's place stops root too. With no deadline, only a refusal can end the wait. */
    @ParameterizedTest
    @ValueSource(strings = {"--listen 127.0.0.1:0", "--from c"})
    void anUnwritableHomeFailsAtOnceWithTheRemedy(String side) throws IOException {
        write("home", "");

        Child sub = shell(TIDEGATE + "sub s --attrs connect-timeout=forever " + side);

        assertFails(sub, 1, "cannot create the key file", "home/.tidegate/key", "key-file=PATH", "TIDEGATE_KEY");
    }

    @Test
    void aManagersSharedBlocksArePrivateFiles() throws IOException {
        Rig.Pair pair = rig.pair("fabric.shm-dir=" + folder, "fabric.shm-dir=" + folder);
        rig.route.assertRan(pair.sender().connect(pair.contact()));

        try (Block block = pair.sender().allocate(1 << 20)) {
            assertThat(block.length()).isEqualTo(1 << 20);
            assertThat(modes(folder, "tidegate-*-slab-*")).containsOnly("rw-------");
            assertThat(modes(folder, "tidegate-*-lock-*")).containsOnly("rw-------");
        }
    }

    @Test
    @NeedsLibfabric
    void theFilesOfShmEndpointsArePrivate() throws IOException {
        Rig.Pair pair = rig.pair("fabric.provider=shm", "fabric.provider=shm");
        Route.FABRIC_SHM.assertRan(pair.sender().connect(pair.contact()));

        String ours = "ofi-tidegate-*-" + ProcessHandle.current().pid() + "-*";
        assertThat(modes(Path.of("/dev/shm"), ours)).containsOnly("rw-------");
    }

    private static List<String> modes(Path in, String glob) throws IOException {
        List<String> modes = new ArrayList<>();
        try (var files = Files.newDirectoryStream(in, glob)) {
            for (Path file : files) {
                modes.add(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));
            }
        }
        return modes;
    }
}
