package io.tidegate.fabric.nativecalls;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class MemoryRulesTest {
    @Test
    void theModesOfHardwareProvidersAreUnderstood() {
        int verbs = Abi.FI_MR_LOCAL | Abi.FI_MR_VIRT_ADDR | Abi.FI_MR_ALLOCATED | Abi.FI_MR_PROV_KEY;
        int cxi = Abi.FI_MR_ENDPOINT | Abi.FI_MR_ALLOCATED | Abi.FI_MR_PROV_KEY;

        assertThat(MemoryRules.of(verbs)).isEqualTo(new MemoryRules(true, true, true, false));
        assertThat(MemoryRules.of(cxi)).isEqualTo(new MemoryRules(false, false, true, true));
        assertThat(MemoryRules.of(0)).isEqualTo(MemoryRules.NONE);
    }

    @Test
    void aKeyFitsTheProvidersSizeAndIsNeverTheOneThatMeansNone() {
        assertThat(Endpoint.keyFrom(-1, 2)).isEqualTo(0xFFFF);
        assertThat(Endpoint.keyFrom(-1, 4)).isEqualTo(0xFFFF_FFFFL);
        assertThat(Endpoint.keyFrom(-1, 8)).isEqualTo(Long.MAX_VALUE);
    }

    @Test
    void peersMayReadOnlyWhatIsExposedAndWriteNothing() {
        assertThat(Region.Use.EXPOSED.access).isEqualTo(Abi.FI_REMOTE_READ);
        assertThat(Region.Use.TARGET.access | Region.Use.MESSAGES.access)
                .isEqualTo(Abi.FI_READ | Abi.FI_SEND | Abi.FI_RECV);
    }
}
