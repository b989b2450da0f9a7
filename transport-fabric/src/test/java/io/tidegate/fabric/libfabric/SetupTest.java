package io.tidegate.fabric.libfabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.attr.AttrList;
import io.tidegate.fabric.provider.LaneSetup;
import io.tidegate.fabric.testing.NeedsLibfabric;
import io.tidegate.spi.UnavailableException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class SetupTest {
    private final Rig rig = new Rig();

    @TempDir
    Path folder;

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aLibraryThatCannotBeUsedIsNamedWithTheRemedy() {
        for (String library : List.of(folder.resolve("libfabric.so.1").toString(), "libm.so.6")) {
            rig.library = library;
            assertThatThrownBy(rig.provider("tcp")::check)
                    .isInstanceOf(UnavailableException.class)
                    .hasMessageContainingAll(library, "fabric.library", "TIDEGATE_LIBFABRIC");
        }
    }

    @Test
    @NeedsLibfabric
    void aProviderThatTheLibraryLacksIsUnavailable() {
        assertThatThrownBy(rig.provider("gni")::check).hasMessageContaining("offers no gni endpoint");
    }

    @Test
    @NeedsLibfabric
    void aLoopbackPeerIsMetOnLoopback() throws Exception {
        byte[] socketAddress = Rig.port(rig.provider("tcp")).name();

        assertThat(Arrays.copyOfRange(socketAddress, 4, 8)).containsExactly(127, 0, 0, 1);
    }

    @Test
    void theSourceAddressIsTheSocketsHost() {
        assertThat(OfiProvider.hostOf("192.0.2.7:7000")).isEqualTo("192.0.2.7");
        assertThat(OfiProvider.hostOf("[::1]:7000")).isEqualTo("::1");
        assertThat(OfiProvider.hostOf("unix:/run/a:b")).isEqualTo("127.0.0.1");
    }

    @OnEachProvider
    @NeedsLibfabric
    void anOfferThatDoesNotFitIsRefused(String name) throws Exception {
        LaneSetup setup = rig.prepare(rig.provider(name), true, rig.secret());
        AttrList good = setup.offer();

        for (AttrList bad : List.of(
                AttrList.empty(),
                good.with("address", "AAAA"),
                good.with("address", "not base 64"),
                good.with("address-format", 99L),
                good.with("message", 8L),
                good.with("lane", -1L))) {
            assertThatThrownBy(() -> setup.attach(bad)).isInstanceOf(UnavailableException.class);
        }
        assertThatThrownBy(() -> setup.attach(good.with("protocol", 999L).with("version", "9.9")))
                .hasMessageContainingAll("libfabric 9.9", "one version at both ends");
        setup.abandon();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void onlyOurFilesOfDeadProcessesAreSwept() throws Exception {
        long dead = 999_999_999;
        Path stale = Files.createFile(folder.resolve(ShmFiles.name(dead)));
        Path live = Files.createFile(folder.resolve(ShmFiles.newName()));
        Path foreign = Files.createFile(folder.resolve(dead + ":0:0"));
        Path otherNamespace = Files.createFile(folder.resolve("ofi-tidegate-1-" + dead + "-ab"));

        ShmFiles.sweep(folder);
        assertThat(stale).doesNotExist();
        assertThat(List.of(live, foreign, otherNamespace)).allMatch(Files::exists);
    }
}
