package io.tidegate.fabric.libfabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.fabric.libfabric.Environment.Variable;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What is made of a host's cards, addresses and limits. */
@EnabledOnOs(OS.LINUX)
class HostTest {
    private static final long MIB = 1 << 20;

    @TempDir
    Path sys;

    @Test
    void onlyActiveCardsOfSafeProvidersAreUsedByDefault() throws Exception {
        card("ibp0s0", "mlx5_core", "1: DOWN");
        assertThat(defaults()).isEmpty();
        card("rdmap0s6", "efa", "4: ACTIVE");
        assertThat(defaults()).containsExactly("efa");
        card("hfi1_0", "hfi1", "4: ACTIVE");
        Files.createDirectories(sys.resolve("cxi/cxi0"));
        assertThat(defaults()).containsExactly("cxi", "efa", "verbs");
        assertThat(defaults())
                .allMatch(name -> Profile.of(name).orElseThrow().hazard().isEmpty());
    }

    @Test
    void theCacheIsOffUnlessCxiNeedsIt() throws Exception {
        assertThat(Environment.variables(Card.under(sys), () -> "kdreg2")).isEmpty();
        card("rdmap0s6", "efa", "4: ACTIVE");
        assertThat(Environment.variables(Card.under(sys), () -> "kdreg2"))
                .containsExactly(
                        new Variable("FI_MR_CACHE_MONITOR", "disabled", true),
                        new Variable("FI_EFA_ENABLE_SHM_TRANSFER", "0", false));
        Files.createDirectories(sys.resolve("cxi/cxi0"));
        assertThat(Environment.variables(Card.under(sys), () -> "kdreg2"))
                .startsWith(
                        new Variable("FI_MR_CACHE_MONITOR", "kdreg2", false),
                        new Variable("FI_CXI_PROV_KEY_CACHE", "0", true));
    }

    @Test
    void theDeviceBehindTheSocketComesFirstAndElseOneWithItsKindOfAddress() throws Exception {
        List<Device> offered = List.of(
                new Device("mlx5_0", ip("fe80::1"), List.of("ib0")),
                new Device("mlx5_0", ip("192.0.2.1"), List.of("ib0")),
                new Device("mlx5_1", ip("198.51.100.1"), List.of("ib1")));

        assertThat(Device.rank(offered, "", ip("198.51.100.1"), "ib1")).startsWith(offered.get(2));
        assertThat(Device.rank(offered, "", ip("203.0.113.1"), "eth0")).startsWith(offered.get(1));
        assertThat(Device.rank(offered, "mlx5_0", ip("198.51.100.1"), "ib1"))
                .containsExactly(offered.get(1), offered.get(0));
        assertThat(Device.rank(offered, "ib1", ip("192.0.2.1"), "ib0")).containsExactly(offered.get(2));
    }

    @Test
    void aCardWithNoAddressIsFoundByTheSocketsInterface() throws Exception {
        List<Device> offered =
                List.of(new Device("cxi0", null, List.of("hsn0")), new Device("cxi1", null, List.of("hsn1")));

        assertThat(Device.rank(offered, "", ip("192.0.2.1"), "hsn1")).startsWith(offered.get(1));
    }

    @Test
    void slabsLeaveTheProviderRoomForAnotherPool() {
        List<String> user = List.of("CapEff:\t0000000000000000", "VmPin:\t   36864 kB");

        assertThat(LockedMemory.of(64 * MIB, user, true).room()).isEqualTo(10 * MIB);
        assertThat(LockedMemory.of(8 * MIB, user, true).remark()).contains("8 MiB", "ulimit -l");
        assertThat(LockedMemory.of(8 * MIB, List.of("CapEff:\t000001ffffffffff"), true))
                .isEqualTo(LockedMemory.UNLIMITED);
        assertThat(LockedMemory.of(8 * MIB, List.of("CapEff:\t000001ffffffffff"), false)
                        .limit())
                .as("in a user namespace")
                .isEqualTo(8 * MIB);
    }

    @Test
    void aLaunchersVariablesThatMakeNoSenseLeaveTheVniToTheProvider() {
        assertThat(Slingshot.of(Map.of(), "cxi0")).isEmpty();
        assertThat(Slingshot.of(Map.of("SLINGSHOT_DEVICES", "cxi0", "SLINGSHOT_SVC_IDS", "5"), "cxi0"))
                .isEmpty();
        assertThat(Slingshot.of(
                        Map.of("SLINGSHOT_DEVICES", "cxi0,cxi1", "SLINGSHOT_SVC_IDS", "5,6", "SLINGSHOT_VNIS", "7,8"),
                        "cxi1"))
                .hasValue(new Slingshot(6, 8));
    }

    private List<String> defaults() {
        return Card.providers(Card.under(sys));
    }

    private void card(String name, String driver, String state) throws Exception {
        Path card = sys.resolve("infiniband/" + name);
        Files.writeString(Files.createDirectories(card.resolve("ports/1")).resolve("state"), state + "\n");
        Files.createSymbolicLink(
                Files.createDirectories(card.resolve("device")).resolve("driver"),
                Files.createDirectory(sys.resolve(driver)));
    }

    private static InetAddress ip(String literal) throws Exception {
        return InetAddress.getByName(literal);
    }
}
